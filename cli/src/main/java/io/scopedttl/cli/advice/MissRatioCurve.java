// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.runtime.Retention;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.ReturnCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** The miss ratio and state size of a set of states for each candidate retention. */
public final class MissRatioCurve {
    /**
     * A retention is tested once the observation time is this multiple of its duration. A shorter
     * observation is unlikely to include a longer idle gap.
     */
    public static final int MIN_OBSERVATION_FACTOR = 3;

    /**
     * The rule of three: zero misses in 3/p re-accesses exclude a miss ratio of p with 95%
     * confidence.
     */
    private static final double CONFIDENCE_FACTOR = 3;

    /** The factor by which the upper confidence bound of an estimate may exceed the maximum. */
    private static final double MAX_ERROR_FACTOR = 1.5;

    /** The 95% quantile of the standard normal distribution. */
    private static final double CONFIDENCE_QUANTILE = 1.645;

    /** The minimum observation time over all operators. */
    @JsonProperty("watchedMs")
    public final long observedMillis;

    /** The number of sampled re-accesses from which the miss ratios are computed. */
    @JsonProperty("returnsSeen")
    public final long sampledReaccessCount;

    @JsonProperty("points")
    public final List<Point> points = new ArrayList<>();

    private final transient List<MeasuredState> states;

    /** The measurements for one candidate retention. */
    public static final class Point {
        @JsonProperty("retention")
        public final Retention retention;

        /**
         * The fraction of re-accesses that would occur after expiry; the maximum over all states.
         */
        @JsonProperty("missed")
        public final double missRatio;

        @JsonProperty("entries")
        public final long entryCount;

        @JsonProperty("bytes")
        public final long sizeBytes;

        /**
         * True if the observation time is sufficient for this retention. Otherwise the values can
         * still increase.
         */
        @JsonProperty("tested")
        public final boolean tested;

        /** The number of sampled re-accesses from which {@link #missRatio} is computed. */
        final transient long sampleSize;

        /** True if sampling error could hide a miss ratio well above the maximum. */
        final transient boolean isUncertain;

        private Point(
                List<MeasuredState> states,
                int candidateIndex,
                long observedMillis,
                double maxMissRatio) {
            retention = CandidateRetentions.VALUES.get(candidateIndex);
            List<ReturnCounts> stateCounts =
                    states.stream()
                            .map(state -> state.selectCounts(candidateIndex, maxMissRatio))
                            .toList();
            missRatio =
                    stateCounts.stream()
                            .mapToDouble(counts -> getMissRatio(counts, candidateIndex))
                            .max()
                            .orElse(0);
            sampleSize = stateCounts.stream().mapToLong(counts -> counts.returnsSeen).sum();
            isUncertain =
                    stateCounts.stream()
                            .anyMatch(counts ->
                                    getMissRatioBound(counts, candidateIndex)
                                            > MAX_ERROR_FACTOR * maxMissRatio);
            entryCount =
                    states.stream()
                            .mapToLong(state -> state.inputStats.heldEntries[candidateIndex])
                            .sum();
            sizeBytes =
                    states.stream()
                            .mapToLong(state -> state.inputStats.heldBytes[candidateIndex])
                            .sum();
            tested = MIN_OBSERVATION_FACTOR * retention.getTtl().toMillis() <= observedMillis;
        }
    }

    MissRatioCurve(List<MeasuredState> states, double maxMissRatio) {
        this.states = states;
        observedMillis =
                states.stream().mapToLong(state -> state.operatorStats.watchedMs).min().orElse(0);
        for (int candidateIndex = 0; candidateIndex < CandidateRetentions.COUNT; candidateIndex++) {
            points.add(new Point(states, candidateIndex, observedMillis, maxMissRatio));
        }
        sampledReaccessCount = points.getFirst().sampleSize;
    }

    private static double getMissRatio(ReturnCounts counts, int candidateIndex) {
        return (double) counts.missed[candidateIndex] / Math.max(1, counts.returns);
    }

    /**
     * Returns the upper 95% Poisson bound of a miss ratio that is estimated from a sample. For one
     * without a miss, the required sample size takes its place.
     */
    private static double getMissRatioBound(ReturnCounts counts, int candidateIndex) {
        double ratio = getMissRatio(counts, candidateIndex);
        if (ratio == 0 || counts.returnsSeen >= counts.returns) {
            return ratio;
        }
        double missCount = ratio * counts.returnsSeen;
        return (missCount
                        + CONFIDENCE_QUANTILE * (Math.sqrt(missCount + 1) - 1)
                        + CONFIDENCE_FACTOR)
                / Math.max(1, counts.returnsSeen);
    }

    /** Returns the number of candidate retentions that are shorter than {@code retention}. */
    public int countShorterCandidates(Retention retention) {
        return (int)
                points.stream().filter(point -> retention.isLongerThan(point.retention)).count();
    }

    static long getRequiredSampleSize(double missRatio) {
        return (long) Math.ceil(CONFIDENCE_FACTOR / missRatio - 1e-6);
    }

    boolean isLongestTestedInsufficient(double maxMissRatio) {
        return findLongestTested().filter(point -> isInsufficient(point, maxMissRatio)).isPresent();
    }

    Optional<Point> findLongestTested() {
        return points.stream().filter(point -> point.tested).reduce((shorter, longer) -> longer);
    }

    boolean isProcessingTimeReplay() {
        return states.stream().anyMatch(state -> state.isProcessingTimeReplay);
    }

    Optional<String> findRejectionReason(Point point, double maxMissRatio) {
        return states.stream()
                .flatMap(state ->
                        state.findRejectionReason(points.indexOf(point), maxMissRatio).stream())
                .findFirst();
    }

    boolean isInsufficient(Point point, double maxMissRatio) {
        return point.missRatio > maxMissRatio
                || point.isUncertain
                || findRejectionReason(point, maxMissRatio).isPresent();
    }

    /**
     * Returns the shortest tested retention such that neither it nor any longer tested retention
     * exceeds {@code maxMissRatio}, however little evidence there is.
     */
    Optional<Point> findShortestUnrefuted(double maxMissRatio) {
        Point shortest = null;
        for (Point point : points) {
            if (point.tested && isInsufficient(point, maxMissRatio)) {
                shortest = null;
            } else if (point.tested && shortest == null) {
                shortest = point;
            }
        }
        return Optional.ofNullable(shortest);
    }

    /** Like {@link #findShortestUnrefuted}, but empty unless the evidence supports the result. */
    Optional<Point> findShortestSufficient(double maxMissRatio) {
        return findShortestUnrefuted(maxMissRatio)
                .filter(point ->
                        point.sampleSize >= getRequiredSampleSize(maxMissRatio)
                                && !isProcessingTimeReplay()
                                && !isReordered(point, maxMissRatio));
    }

    boolean isReordered(Point point, double maxMissRatio) {
        return states.stream()
                .anyMatch(state -> state.isReordered(points.indexOf(point), maxMissRatio));
    }

    /**
     * Returns the index after the last tested candidate that misses more than {@code maxMissRatio}.
     */
    int findKneeIndex(double maxMissRatio) {
        return points.stream()
                .filter(point -> point.tested && point.missRatio > maxMissRatio)
                .mapToInt(point -> points.indexOf(point) + 1)
                .max()
                .orElse(0);
    }
}
