// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.InputStateStats;
import io.scopedttl.usage.OperatorStateStats;
import io.scopedttl.usage.ReturnCounts;
import java.util.List;
import java.util.Optional;

/** The statistics of one state of a running operator, linked to the planned operator. */
final class MeasuredState {
    /** A sample of this many times the required size is preferred to an upper bound. */
    private static final int LARGE_SAMPLE_FACTOR = 10;

    final Job job;
    final Operator operator;
    final OperatorStateStats operatorStats;
    final InputStateStats inputStats;

    final boolean isProcessingTimeReplay;

    private MeasuredState(
            JobMeasurement measurement,
            Operator operator,
            OperatorStateStats operatorStats,
            InputStateStats inputStats) {
        job = measurement.job;
        isProcessingTimeReplay = measurement.isProcessingTimeReplay(operatorStats);
        this.operator = operator;
        this.operatorStats = operatorStats;
        this.inputStats = inputStats;
    }

    static List<MeasuredState> listStates(JobMeasurement measurement, Operator operator) {
        OperatorStateStats stats = measurement.findStats(operator).orElse(null);
        if (stats == null) {
            return List.of();
        }
        return stats.parts.stream()
                .map(inputStats -> new MeasuredState(measurement, operator, stats, inputStats))
                .toList();
    }

    /**
     * Returns the reason why the sampled re-accesses do not prove the retention at {@code
     * candidateIndex} sufficient, or empty if they do.
     */
    Optional<String> findRejectionReason(int candidateIndex, double maxMissRatio) {
        long trackedCount = inputStats.heldEntries[CandidateRetentions.COUNT - 1];
        // The age of restored entries is unknown, so they are counted as entries that can expire
        // under the retention.
        long totalCount =
                operatorStats.restored ? Math.max(inputStats.entries, trackedCount) : trackedCount;
        if (totalCount - inputStats.heldEntries[candidateIndex] <= maxMissRatio * totalCount) {
            return Optional.empty();
        }
        String messagePrefix =
                "would drop "
                        + inputStats.unit
                        + " of "
                        + job.formatStateName(operator, inputStats.input)
                        + " at "
                        + getPosition();
        if (inputStats.readsAll) {
            return Optional.of(
                    messagePrefix
                            + " that have not been retracted. A retraction of others can move them into the result, which is not measured.");
        }
        return inputStats.returns + trackedCount
                        < MissRatioCurve.getRequiredSampleSize(maxMissRatio)
                ? Optional.of(
                        messagePrefix
                                + ", which has been used too little to tell whether they are needed.")
                : Optional.empty();
    }

    /**
     * Returns the counts by which to judge the candidate at {@code candidateIndex}. Those from
     * stored timestamps replace a small sample, if the state lives long enough to show longer gaps.
     */
    ReturnCounts selectCounts(int candidateIndex, double maxMissRatio) {
        long testedMillis =
                MissRatioCurve.MIN_OBSERVATION_FACTOR
                        * CandidateRetentions.VALUES.get(candidateIndex).getTtl().toMillis();
        if (inputStats.stored.returnsSeen > inputStats.returnsSeen
                && inputStats.returnsSeen
                        < LARGE_SAMPLE_FACTOR * MissRatioCurve.getRequiredSampleSize(maxMissRatio)
                && testedMillis <= inputStats.retentionMs) {
            return inputStats.stored;
        }
        ReturnCounts counts = new ReturnCounts();
        counts.returns = inputStats.returns;
        counts.returnsSeen = inputStats.returnsSeen;
        counts.missed = inputStats.missed;
        return counts;
    }

    /**
     * Returns true if rows of a join were read so far out of order that the gaps between them,
     * which decide on the candidate at {@code candidateIndex}, are unknown.
     */
    boolean isReordered(int candidateIndex, double maxMissRatio) {
        return inputStats.reordered[candidateIndex]
                > maxMissRatio
                        * (inputStats.returns
                                + inputStats.heldEntries[CandidateRetentions.COUNT - 1]);
    }

    State getState() {
        return operator.getStates().get(inputStats.input);
    }

    SourcePosition getPosition() {
        return operator.getPosition().orElse(job.getPosition());
    }
}
