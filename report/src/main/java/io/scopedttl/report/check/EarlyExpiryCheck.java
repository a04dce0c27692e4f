// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds keys that can expire while they still get rows: within the period in the key, or within the
 * update horizon of a deduplicated table.
 */
@AutoService(Check.class)
public final class EarlyExpiryCheck extends PlanCheck {
    private static final List<String> WINDOW_BOUNDS = List.of("window_start", "window_end");

    public EarlyExpiryCheck() {
        super("early-expiry", Severity.WARNING, 19);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        ChangeSpan uncoveredSpan = findUncoveredSpan(context, operator).orElse(null);
        if (uncoveredSpan == null) {
            return List.of();
        }
        Retention current = operator.getStates().get(0).getEffectiveRetention();
        Finding finding =
                createFinding(
                        context.job,
                        operator,
                        "%s forgets a key after %s, but %s %s. A key that pauses for longer starts again%s",
                        operator,
                        current,
                        context.bounds.findKeyPeriod(operator).isPresent()
                                ? "its key has a period of"
                                : "its table has an update horizon of",
                        uncoveredSpan.toMinimumRetention(),
                        describeMissingWindowBound(context, operator));
        ChangeSpan span = context.bounds.findKeySpan(operator).orElse(uncoveredSpan);
        Retention required = RetentionExtensions.copyClock(span.toCoveringRetention(), current);
        if (CheckContext.prefersEventTime(operator, context.bounds, context.retractions)
                && context.isEventTimeSupportedAtSite(operator)
                && !operator.hasStateWithOrigin(State.Origin.KEYED_HINT)) {
            required = RetentionExtensions.addEventTime(required);
        }
        return List.of(
                RetentionExtensions.suggestExtension(finding, operator, required)
                        .withCause(getCause(context, operator))
                        .withRationale(span.describeCoveringRetention()));
    }

    /**
     * Returns the period or update horizon that the retention of {@code operator} falls short of.
     */
    static Optional<ChangeSpan> findUncoveredSpan(CheckContext context, Operator operator) {
        Retention retention = operator.getStates().get(0).getEffectiveRetention();
        return context.bounds
                .findKeyPeriod(operator)
                .filter(period -> period.isExact && ChangeBounds.isGrouping(operator))
                .map(period -> ChangeSpan.ofPeriod(period.length))
                .or(() ->
                        context.bounds.findDeduplicationHorizon(operator).map(ChangeSpan::ofDelay))
                .filter(span -> span.toMinimumRetention().isLongerThan(retention));
    }

    /** Returns the cause of the findings for the retention that {@code operator} has. */
    static Object getCause(CheckContext context, Operator operator) {
        return List.of(
                EarlyExpiryCheck.class, context.pipeline.getJob(operator).getFragment(operator));
    }

    /**
     * Returns a sentence for a message if the key of {@code operator} has only one bound of a
     * window, and otherwise an empty string. Flink plans a window operator only for both bounds.
     */
    static String describeMissingWindowBound(CheckContext context, Operator operator) {
        List<String> missingBounds = new ArrayList<>(WINDOW_BOUNDS);
        context.job
                .getDataFlow()
                .getKeyColumns(operator)
                .forEach(column -> missingBounds.remove(column.getWindowBound()));
        return missingBounds.size() == 1
                        && ChangeBounds.isGrouping(operator)
                        && operator.getCategory() != OperatorCategory.OVER
                        && context.job.getInput(operator, 0).isAppendOnly()
                ? ". With "
                        + missingBounds.get(0)
                        + " in its key too, Flink plans a window operator, which emits once and frees its state"
                : "";
    }
}
