// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.reference.OperatorModelChecker;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.JobDriver;
import io.scopedttl.model.run.OperatorNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Runs one input on a hinted query, and compares the result with the reference models and with
 * stock Flink.
 */
final class ModelCheck {
    private final PlanCache plans;
    private final Query query;
    private final JobInput input;
    private final ExecutionTrace hintedTrace;
    private final ReferenceRuns references;
    private final ExecutionTrace noTtlTrace;

    /** Diagnostic messages on which checks were applied or skipped. */
    final List<String> notes = new ArrayList<>();

    ModelCheck(PlanCache plans, JobInput input) {
        this.plans = plans;
        this.query = plans.query;
        this.input = input;
        hintedTrace = JobDriver.runHintedJob(query, input, plans::getHintedPlan);
        references = new ReferenceRuns(plans, input, null);
        noTtlTrace = references.noTtlTrace;
    }

    List<ModelViolation> findViolations() {
        try {
            return checkTraces();
        } catch (RuntimeException e) {
            ModelViolation cause = ModelViolation.fromRootCause(e);
            return List.of(
                    new ModelViolation("model check threw: " + cause.kind(), cause.detail()));
        }
    }

    private List<ModelViolation> checkTraces() {
        if (noTtlTrace.getFailure().isPresent()) {
            notes.add(
                    "not judged, as stock Flink fails without a TTL: "
                            + ModelViolation.fromRootCause(noTtlTrace.getFailure().get()).kind());
            return List.of();
        }
        if (hintedTrace.getFailure().isPresent()) {
            ModelViolation cause = ModelViolation.fromRootCause(hintedTrace.getFailure().get());
            return List.of(new ModelViolation("job failed: " + cause.kind(), cause.detail()));
        }
        List<ModelViolation> violations =
                new ArrayList<>(RetentionInvariants.findViolations(query, input, hintedTrace));
        for (OperatorNode node : plans.getNoTtlPlan().nodes()) {
            checkOperator(hintedTrace, node).stream()
                    .filter(violation -> !isBaselineViolation(node, violation))
                    .forEach(violations::add);
        }
        hintedTrace
                .getRemainingEntryCounts()
                .forEach((node, entries) ->
                        violations.add(
                                new ModelViolation(
                                        node.getName() + ": state remains in an idle job",
                                        entries + " entries in " + node)));
        // An operator's violation also causes an incorrect table, which would report it twice.
        if (violations.isEmpty()) {
            ChangelogCheck.findViolation(query, input, hintedTrace, noTtlTrace)
                    .or(this::compareTables)
                    .or(this::checkRestart)
                    .or(() ->
                            new LiveRowsCheck(query, input, hintedTrace, noTtlTrace)
                                    .findViolation())
                    .ifPresent(violations::add);
        }
        return violations;
    }

    private List<ModelViolation> checkOperator(ExecutionTrace trace, OperatorNode node) {
        return new OperatorModelChecker(query, input, trace)
                .checkOperator(plans.getNoTtlPlan(), node);
    }

    /**
     * Returns true if Flink's own operator violates the model on this input, both with and without
     * a TTL, although nothing expires.
     */
    private boolean isBaselineViolation(OperatorNode node, ModelViolation violation) {
        boolean isBaselineWrong =
                !checkOperator(noTtlTrace, node).isEmpty()
                        && checkOperator(references.getBaselineTrace(0), node).stream()
                                .anyMatch(other -> !other.kind().contains("must have expired"));
        if (isBaselineWrong) {
            notes.add("ignored because the baseline is also incorrect:  " + violation.kind());
        }
        return isBaselineWrong;
    }

    private Optional<ModelViolation> checkRestart() {
        RestartCheck check = new RestartCheck(plans, input, hintedTrace);
        OptionalInt restartTick = check.findRestartTick();
        if (restartTick.isEmpty()) {
            return Optional.empty();
        }
        notes.add("compared with a new job after all state has expired");
        return check.findViolation(restartTick.getAsInt());
    }

    private Optional<ModelViolation> compareTables() {
        // If a retraction differs from its row, Flink's limit miscounts even without a TTL.
        if (plans.getNoTtlPlan().nodes().stream()
                .filter(node -> node.getName().equals("Limit"))
                .flatMap(node -> ChangelogCheck.findUnmatchedChange(node, noTtlTrace).stream())
                .anyMatch(change -> !change.isOutput())) {
            notes.add("not compared, as a limit gets the retraction of a row that was not sent");
            return Optional.empty();
        }
        TableComparison comparison = new TableComparison(query, input, hintedTrace, references);
        if (comparison.mayDifferBySchedule()) {
            notes.add("compared with stock Flink on the schedule of the hinted run");
            ReferenceRuns scheduledReferences =
                    new ReferenceRuns(plans, input, hintedTrace.getSchedule());
            comparison = new TableComparison(query, input, hintedTrace, scheduledReferences);
        }
        return comparison.findViolation(notes);
    }
}
