// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Operator;
import io.scopedttl.runtime.Retention;
import java.util.List;

/** Finds state that can expire before its input retracts a row. */
@AutoService(Check.class)
public final class LostRetractionCheck extends PlanCheck {
    public LostRetractionCheck() {
        super("lost-retraction", Severity.WARNING, 3);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    List<Finding> checkInput(CheckContext context, Operator consumer, int input) {
        if (!context.retractions.canLoseRetraction(consumer, input)) {
            return List.of();
        }
        RetractionWindow window =
                context.retractions.findRetractionWindow(consumer, input).orElseThrow();
        Retention retention =
                context.retractions.findRetractionRetention(consumer, input).orElseThrow();
        Finding finding =
                createFinding(
                        context.job,
                        consumer,
                        "%s forgets after %s, but its input may take a row back %s%s. That retraction is lost, and the result stays wrong",
                        consumer,
                        retention,
                        window.duration.isNever() ? "at any time" : "for " + window.duration,
                        describeOrigin(context, window.origin));
        return List.of(
                RetentionExtensions.suggestExtension(
                        finding.withCause(getCause(window)),
                        consumer,
                        RetractionAnalysis.getRetractionStates(consumer, input),
                        window.toCoveringRetention(retention)));
    }

    /** Returns the cause of the findings for retractions in {@code window}. */
    static Object getCause(RetractionWindow window) {
        return List.of(LostRetractionCheck.class, window.origin);
    }

    /**
     * Names the declaration or the job that determines how long the table of {@code origin}
     * changes.
     */
    private static String describeOrigin(CheckContext context, Operator origin) {
        if (context.pipeline.findUpdateHorizon(origin).isPresent()) {
            return " (" + origin.getTable() + " has an update horizon)";
        }
        return context.pipeline.getWriters(origin).stream()
                .findFirst()
                .map(writer ->
                        " (the job at "
                                + context.pipeline.getJob(writer).getPosition()
                                + " writes "
                                + origin.getTable()
                                + ")")
                .orElse("");
    }
}
