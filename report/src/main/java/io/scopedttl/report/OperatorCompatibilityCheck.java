// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.report.RestoreCompatibility.Compatibility;
import io.scopedttl.runtime.Retention;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether an operator's state can be restored by the operator with the same ID in the new
 * job.
 */
final class OperatorCompatibilityCheck {
    private final Operator sourceOperator;
    private final Operator targetOperator;
    private final @Nullable StateSchema sourceSchema;
    private final @Nullable StateSchema targetSchema;
    private final RestoreEnvironment environment;
    private final BiConsumer<Compatibility, String> issueConsumer;

    OperatorCompatibilityCheck(
            Operator sourceOperator,
            Operator targetOperator,
            RestoreEnvironment environment,
            BiConsumer<Compatibility, String> issueConsumer) {
        this.sourceOperator = sourceOperator;
        this.targetOperator = targetOperator;
        this.sourceSchema = sourceOperator.getSignature().getStateSchema();
        this.targetSchema = targetOperator.getSignature().getStateSchema();
        this.environment = environment;
        this.issueConsumer = issueConsumer;
    }

    void checkCompatibility() {
        boolean isSameKind = OperatorMatcher.hasSameNameAndTable(sourceOperator, targetOperator);
        String idReuseMessage = targetOperator + " has taken the id of " + sourceOperator;
        if (sourceSchema != null && targetSchema != null) {
            checkParallelism(sourceSchema, targetSchema);
        }
        if (hasTypeMismatch(isSameKind)) {
            issueConsumer.accept(
                    Compatibility.FAILS,
                    isSameKind
                            ? "the state of " + sourceOperator + " has other types now"
                            : idReuseMessage + ", and its state has other types");
        } else if (!isSameKind) {
            issueConsumer.accept(
                    Compatibility.UNCERTAIN,
                    idReuseMessage + ", and will ignore or misread its state");
        } else if (sourceSchema != null
                && targetSchema != null
                && !hasSameStateLayout(sourceSchema, targetSchema)) {
            issueConsumer.accept(
                    Compatibility.UNCERTAIN,
                    sourceOperator
                            + " keeps its state in another form now, and may start without the old");
        } else {
            for (int i = 0;
                    i
                            < Math.min(
                                    sourceOperator.getStates().size(),
                                    targetOperator.getStates().size());
                    i++) {
                checkRetention(
                        sourceOperator.getStates().get(i).getRetention(),
                        targetOperator.getStates().get(i));
            }
            if (!hasSameSemantics()) {
                issueConsumer.accept(
                        Compatibility.UNCERTAIN,
                        sourceOperator + " computes something else now, from the old state");
            }
        }
    }

    private boolean hasTypeMismatch(boolean isSameKind) {
        if (sourceSchema != null && targetSchema != null) {
            return hasSchemaConflict(sourceSchema, targetSchema);
        }
        return isSameKind
                && !sourceOperator
                        .getSignature()
                        .getLayoutDigest()
                        .equals(targetOperator.getSignature().getLayoutDigest());
    }

    private void checkParallelism(StateSchema before, StateSchema after) {
        int savedMaxParallelism = before.getMaxParallelism();
        if (after.hasTrait(StateSchema.Trait.FIXED_MAX_PARALLELISM)
                && after.getMaxParallelism() != savedMaxParallelism) {
            issueConsumer.accept(
                    Compatibility.FAILS,
                    "the maximum parallelism goes from "
                            + savedMaxParallelism
                            + " to "
                            + after.getMaxParallelism());
        } else if (after.getParallelism() > savedMaxParallelism) {
            issueConsumer.accept(
                    Compatibility.FAILS,
                    "a parallelism of "
                            + after.getParallelism()
                            + " is above the savepoint's maximum of "
                            + savedMaxParallelism);
        }
    }

    /**
     * Returns true if a restore would detect a type mismatch. Flink compares the key types and the
     * types of states with the same name.
     */
    private static boolean hasSchemaConflict(StateSchema before, StateSchema after) {
        if (before.getKeyDigest().isEmpty() || after.getKeyDigest().isEmpty()) {
            return false;
        }
        Map<String, String> oldDigests = before.getStateDigests();
        Map<String, String> newDigests = after.getStateDigests();
        return !before.getKeyDigest().equals(after.getKeyDigest())
                || oldDigests.keySet().stream()
                        .filter(newDigests::containsKey)
                        .anyMatch(name ->
                                !Objects.equals(oldDigests.get(name), newDigests.get(name)));
    }

    private boolean hasSameStateLayout(StateSchema before, StateSchema after) {
        // ForSt uses different backends for asynchronous and synchronous state.
        return before.getStateDigests().equals(after.getStateDigests())
                && (before.hasTrait(StateSchema.Trait.ASYNCHRONOUS)
                                == after.hasTrait(StateSchema.Trait.ASYNCHRONOUS)
                        || !RestoreEnvironment.parseBackend(environment.backend)
                                .equals(Optional.of(Target.Backend.FORST)));
    }

    private boolean hasSameSemantics() {
        return (sourceSchema == null || targetSchema == null)
                ? sourceOperator
                        .getSignature()
                        .getLogicDigest()
                        .equals(targetOperator.getSignature().getLogicDigest())
                : Objects.equals(
                        sourceOperator.getSignature().getSemanticDigest(),
                        targetOperator.getSignature().getSemanticDigest());
    }

    private void checkRetention(Retention before, State state) {
        Retention after = state.getRetention();
        boolean wasOnEventTime = before.hasOption(Retention.Option.EVENT_TIME);
        if (wasOnEventTime && state.hasTrait(State.Trait.STOCK_EXPIRY)) {
            issueConsumer.accept(
                    Compatibility.FAILS,
                    sourceOperator + " must first run with a hint that lacks EVENT_TIME");
        }
        Compatibility withoutMigration = getCompatibilityWithoutTtlMigration(before, after);
        if (withoutMigration == Compatibility.RESTORES) {
            return;
        }
        Optional<Target> target = environment.findTarget();
        String change = sourceOperator + " goes from " + before + " to " + after;
        if (target.isPresent() && isConvertedByRuntime(state)) {
            return;
        }
        if (targetSchema == null
                ? sourceOperator.getCategory() == OperatorCategory.SINK
                : targetSchema.hasTrait(StateSchema.Trait.LIST_AS_VALUE)) {
            issueConsumer.accept(
                    withoutMigration, change + ", and Flink's own expiry cannot convert its state");
        } else if (target.isEmpty()) {
            issueConsumer.accept(
                    Compatibility.UNCERTAIN,
                    change + ", which a backend that is not Flink's need not allow");
        } else if (!target.get().canMigrateTtl()) {
            issueConsumer.accept(
                    withoutMigration, change + ", which Flink's own expiry does not allow there");
        }
    }

    /** Returns true if the runtime adds or strips the timestamps of the new job's {@code state}. */
    private boolean isConvertedByRuntime(State state) {
        return !state.hasTrait(State.Trait.STOCK_EXPIRY)
                && !targetOperator.hasTrait(OperatorKind.Trait.EXPIRED_BY_FLINK);
    }

    private static boolean lacksTimestamps(Retention retention, @Nullable StateSchema schema) {
        return retention.isNever()
                || (schema != null && schema.hasTrait(StateSchema.Trait.NO_TIMESTAMPS));
    }

    /** Returns the compatibility for a restore that can neither add nor remove entry timestamps. */
    private Compatibility getCompatibilityWithoutTtlMigration(Retention before, Retention after) {
        boolean togglesExpiry =
                lacksTimestamps(before, sourceSchema) != lacksTimestamps(after, targetSchema);
        boolean changesClock =
                before.hasOption(Retention.Option.EVENT_TIME)
                        != after.hasOption(Retention.Option.EVENT_TIME);
        if (sourceOperator.getCategory() != OperatorCategory.OVER) {
            return togglesExpiry && !sourceOperator.hasTrait(OperatorKind.Trait.EXPIRED_BY_TIMERS)
                    ? Compatibility.FAILS
                    : Compatibility.RESTORES;
        } else if (targetSchema == null) {
            return togglesExpiry || changesClock ? Compatibility.UNCERTAIN : Compatibility.RESTORES;
        }
        // With EVENT_TIME, timestamps replace timers, and data views also have timestamps.
        boolean isExpiredByTimers = targetSchema.hasTrait(StateSchema.Trait.EXPIRED_BY_TIMERS);
        boolean fails =
                isExpiredByTimers
                        ? changesClock
                        : togglesExpiry
                                || (changesClock && targetSchema.getStateDigests().size() > 1);
        return fails ? Compatibility.FAILS : Compatibility.RESTORES;
    }
}
