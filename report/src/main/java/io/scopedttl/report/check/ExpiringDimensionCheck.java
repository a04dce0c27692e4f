// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FindingContext;
import io.scopedttl.report.FromItem;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds dimension tables that are rarely or never updated, so that their rows expire from an active
 * join.
 */
@AutoService(Check.class)
public final class ExpiringDimensionCheck extends PlanCheck {
    public ExpiringDimensionCheck() {
        super("expiring-dimension", Severity.WARNING, 9);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    int getRunOrder() {
        return 22;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        List<Finding> findings = new ArrayList<>();
        State firstState = operator.getStates().get(0);
        if (operator.hasTrait(OperatorKind.Trait.EXPIRED_BY_TIMERS)
                && !firstState.getEffectiveRetention().isNever()
                && !firstState.hasTrait(State.Trait.FINITE)) {
            findings.add(createTemporalJoinFinding(context.job, operator));
        }
        for (int input = 0; input < operator.getStates().size(); input++) {
            Retention retention = operator.getStates().get(input).getEffectiveRetention();
            if (!retention.isNever()
                    && !retention.hasOption(Retention.Option.REFRESH_ON_READ)
                    && isIdleDimension(context.job, operator, input)) {
                findings.add(createRegularJoinFinding(context.job, operator, input));
            }
        }
        return findings;
    }

    private Finding createTemporalJoinFinding(Job job, Operator join) {
        Finding finding =
                createFinding(
                        job,
                        join,
                        "%s forgets the current row of %s once its key has been quiet on both sides for %s, and later rows find no match",
                        join,
                        formatInputName(job, join, 1),
                        join.getStates().get(0).getEffectiveRetention().formatDuration());
        return RetentionExtensions.suggestExtension(finding, join, Retention.NEVER);
    }

    private Finding createRegularJoinFinding(Job job, Operator join, int input) {
        State state = join.getStates().get(input);
        FromItem fromItem = state.getFromItem();
        SourcePosition position = fromItem == null ? join.getPosition() : fromItem.getPosition();
        String message =
                String.format(
                        "%s forgets a row of %s %s after its last change, even if it is joined all day, and later rows find no match",
                        join,
                        formatInputName(job, join, input),
                        state.getEffectiveRetention().formatDuration());
        Finding finding =
                new Finding(this, position.orElse(job.getPosition()), message)
                        .withContext(new FindingContext(job, join));
        if (state.findAlias().isPresent()) {
            return RetentionExtensions.suggestExtension(
                    finding, join, List.of(state), Retention.NEVER);
        }
        Retention refreshingRetention =
                job.getFragment(join)
                        .getRetention()
                        .withOptions(Set.of(Retention.Option.REFRESH_ON_READ));
        return finding.withSuggestion(
                "Write " + join.describeHint(refreshingRetention) + ", or give that input '0'",
                join.createScopeChanges(refreshingRetention, true));
    }

    /**
     * Returns true if {@code input} of a regular join is bounded or has one row per join key, while
     * another input is an unbounded stream.
     */
    static boolean isIdleDimension(Job job, Operator join, int input) {
        if (join.getCategory() != OperatorCategory.JOIN) {
            return false;
        }
        State state = join.getStates().get(input);
        Stream<State> unboundedStates =
                join.getStates().stream().filter(other -> !other.hasTrait(State.Trait.FINITE));
        if (state.hasTrait(State.Trait.FINITE)) {
            return unboundedStates.findAny().isPresent();
        }
        return state.hasTrait(State.Trait.ONE_ROW_PER_KEY)
                && isTable(job.getInput(join, input))
                && unboundedStates.anyMatch(other -> !other.hasTrait(State.Trait.ONE_ROW_PER_KEY));
    }

    /**
     * Returns true if {@code producer} emits the current rows of a table, and not a derived result.
     */
    private static boolean isTable(Operator producer) {
        OperatorCategory category = producer.getCategory();
        return category == OperatorCategory.SOURCE
                || category == OperatorCategory.NORMALIZER
                || (category == OperatorCategory.DEDUPLICATION && !producer.isAppendOnly());
    }

    private static String formatInputName(Job job, Operator join, int input) {
        List<String> tables = job.findInputTables(join, input);
        if (tables.size() == 1) {
            return tables.get(0);
        }
        Optional<String> alias =
                input < join.getStates().size()
                        ? join.getStates().get(input).findAlias()
                        : Optional.empty();
        return alias.orElse("its input " + (input + 1) + ",");
    }
}
