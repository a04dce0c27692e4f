// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.connector.ConnectorTrait;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Predicts whether a new job can restore from the savepoint of an old job, with the reasons. */
public final class RestoreCompatibility {
    /** The predicted restore result, ordered from most to least compatible. */
    public enum Compatibility {
        RESTORES,
        UNCERTAIN,
        FAILS
    }

    private final Job oldJob;
    private final Job newJob;
    private final RestoreEnvironment environment;
    private final Set<String> reasons = new LinkedHashSet<>();
    private Compatibility compatibility = Compatibility.RESTORES;
    private boolean changed;

    RestoreCompatibility(Job oldJob, Job newJob, RestoreEnvironment environment) {
        this.oldJob = oldJob;
        this.newJob = newJob;
        this.environment = environment;
        Map<Operator, Operator> counterparts = OperatorMatcher.matchByNameAndTable(oldJob, newJob);
        for (Operator operator : oldJob.getOperators()) {
            checkOperator(operator, Optional.ofNullable(counterparts.get(operator)));
        }
        if (!newJob.getSinkTables().containsAll(oldJob.getSinkTables())) {
            recordChange(
                    Compatibility.UNCERTAIN, "a sink has gone, whose connector may keep state");
        }
        if (environment.hasBackendChange()) {
            checkBackendChange();
        }
        // A rejection reason overrides the compatibility and its reasons, but a change detected in
        // the plans is still reported.
        environment
                .findRejectionReason()
                .ifPresent(rejectionReason -> {
                    reasons.clear();
                    reasons.add(rejectionReason);
                    compatibility = Compatibility.UNCERTAIN;
                });
        changed |= environment.hasFlinkVersionChange() && compatibility != Compatibility.RESTORES;
    }

    /**
     * Checks {@code operator}, whose {@code counterpart} in the new job has the same name and
     * table.
     */
    private void checkOperator(Operator operator, Optional<Operator> counterpart) {
        counterpart.ifPresent(newOperator -> checkWriterIds(operator, newOperator));
        if (hasUnknownId(operator)) {
            checkOperatorWithoutId(operator, counterpart);
        }
        for (String id : operator.getSignature().getOperatorIds()) {
            Optional<Operator> restoringOperator =
                    OperatorMatcher.findRestoringOperator(operator, id, newJob);
            if (restoringOperator.isPresent()) {
                checkState(operator, restoringOperator.get(), this::recordChange);
            } else if (counterpart.filter(RestoreCompatibility::hasUnknownId).isPresent()) {
                checkOperatorWithoutId(operator, counterpart);
            } else if (isStatelessOperatorId(id)) {
                recordChange(
                        Compatibility.UNCERTAIN,
                        "an operator without state has taken the id of "
                                + operator
                                + ", and will drop its state");
            } else {
                recordChange(
                        Compatibility.FAILS, "no operator has the id of " + operator + " any more");
            }
        }
    }

    private void checkWriterIds(Operator oldOperator, Operator newOperator) {
        List<String> newIds = newOperator.getSignature().getWriterIds();
        if (!newIds.isEmpty() && !newIds.containsAll(oldOperator.getSignature().getWriterIds())) {
            String statefulConnectors =
                    String.join(" and ", ConnectorProfile.listNames(ConnectorTrait.STATEFUL_SINK));
            recordChange(
                    Compatibility.UNCERTAIN,
                    String.format(
                            "the writer of %s has another id, so the restore fails if its connector keeps state, as %s do",
                            oldOperator.getTable(), statefulConnectors));
        }
    }

    private void checkState(
            Operator oldOperator,
            Operator newOperator,
            BiConsumer<Compatibility, String> issueConsumer) {
        new OperatorCompatibilityCheck(oldOperator, newOperator, environment, issueConsumer)
                .checkCompatibility();
    }

    private boolean isStatelessOperatorId(String id) {
        return newJob.getOperators().stream()
                .anyMatch(operator ->
                        operator.getSignature().getStatelessSuccessorIds().contains(id));
    }

    /**
     * Checks an operator whose ID is unknown against its {@code counterpart}. The unknown ID is not
     * itself a change, and any other change is reported as {@code UNCERTAIN}.
     */
    private void checkOperatorWithoutId(Operator operator, Optional<Operator> counterpart) {
        recordReason(
                Compatibility.UNCERTAIN, "the id of " + operator + " does not follow from the SQL");
        if (counterpart.isPresent()) {
            checkState(
                    operator,
                    counterpart.get(),
                    (result, reason) -> recordChange(Compatibility.UNCERTAIN, reason));
        } else {
            recordChange(Compatibility.UNCERTAIN, operator + " has gone");
        }
    }

    private static boolean hasUnknownId(Operator operator) {
        return operator.getSignature().getOperatorIds().isEmpty()
                && (!operator.getStates().isEmpty()
                        || operator.getSignature().getStateSchema() != null);
    }

    /** Checks a change of state backend, which requires a canonical savepoint. */
    private void checkBackendChange() {
        List<StateSchema> keyedSchemas =
                oldJob.getOperators().stream()
                        .map(operator -> operator.getSignature().getStateSchema())
                        .filter(Objects::nonNull)
                        .filter(schema -> !schema.getKeyDigest().isEmpty())
                        .collect(toList());
        Optional<Target.Backend> sourceBackend =
                RestoreEnvironment.parseBackend(environment.sourceBackend);
        Optional<Target.Backend> targetBackend =
                RestoreEnvironment.parseBackend(environment.backend);
        if (keyedSchemas.isEmpty()
                && oldJob.getOperators().stream()
                        .allMatch(operator -> operator.getStates().isEmpty())) {
            return;
        }
        if (sourceBackend.isEmpty() || targetBackend.isEmpty()) {
            recordChange(
                    Compatibility.UNCERTAIN,
                    "the savepoint must be a canonical one, which a backend that is not Flink's need not write or read");
        } else if (sourceBackend.get() == Target.Backend.FORST) {
            recordChange(
                    Compatibility.FAILS,
                    "another backend needs a canonical savepoint, and ForSt takes none");
        } else if (targetBackend.get() == Target.Backend.FORST) {
            recordChange(
                    Compatibility.UNCERTAIN,
                    "ForSt reads a canonical savepoint only with 'state.backend.forst.timer-service.factory' = 'HEAP'; try the restore on a copy");
        } else if (keyedSchemas.stream()
                .anyMatch(schema -> schema.hasTrait(StateSchema.Trait.ASYNCHRONOUS))) {
            recordChange(
                    Compatibility.FAILS,
                    "another backend needs a canonical savepoint, and Flink takes none of asynchronous state");
        } else {
            recordChange(
                    Compatibility.RESTORES,
                    "it must be a canonical savepoint, as is Flink's default, and not a native one or a checkpoint");
        }
    }

    private void recordChange(Compatibility result, String reason) {
        changed = true;
        recordReason(result, reason);
    }

    private void recordReason(Compatibility result, String reason) {
        compatibility = Collections.max(List.of(compatibility, result));
        reasons.add(reason);
    }

    /**
     * Returns true if the savepoint's compatibility with the new job differs from that with the old
     * job.
     */
    boolean isChanged() {
        return changed;
    }

    public Compatibility getCompatibility() {
        return compatibility;
    }

    /**
     * Returns the reasons why the restore fails or can fail, and the preconditions for its success.
     */
    public List<String> getReasons() {
        return List.copyOf(reasons);
    }
}
