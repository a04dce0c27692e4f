// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The recommended retention for all state that one hint, or one input of a keyed hint, covers. */
public final class ScopeRecommendation {
    private static final Retention REPLAY_RETENTION =
            Retention.parse("365d").withOptions(Set.of(Retention.Option.EVENT_TIME));

    @JsonProperty("place")
    public final SourcePosition position;

    /** The display name of the scope. */
    @JsonProperty("scope")
    public final String scopeDescription;

    @JsonProperty("retention")
    public final Retention retention;

    @JsonProperty("curve")
    public final MissRatioCurve curve;

    @JsonProperty("proposal")
    private @Nullable Retention proposedRetention;

    @JsonProperty("verdict")
    private String explanation;

    private final transient int kneeIndex;
    private final transient List<MeasuredState> states;
    private final transient List<RetentionChange> retentionChanges;

    /**
     * Computes the recommendation for {@code states}.
     *
     * @param hintChanges the hints to write; the proposal replaces their retentions
     * @param unmeasuredOperator an operator in the scope that has no statistics, or null
     */
    ScopeRecommendation(
            SourcePosition position,
            String scopeDescription,
            List<MeasuredState> states,
            List<RetentionChange> hintChanges,
            @Nullable String unmeasuredOperator,
            double maxMissRatio) {
        this.position = position;
        this.scopeDescription = scopeDescription;
        this.states = states;
        this.retentionChanges = hintChanges;
        retention =
                hintChanges.isEmpty()
                        ? states.getFirst().getState().getRetention()
                        : hintChanges.getFirst().getRetention();
        curve = new MissRatioCurve(states, maxMissRatio);
        kneeIndex = curve.findKneeIndex(maxMissRatio);
        Optional<MissRatioCurve.Point> shortest = curve.findShortestSufficient(maxMissRatio);
        if (shortest.isEmpty()) {
            explanation = "No proposal: " + explainMissingProposal(maxMissRatio);
        } else if (unmeasuredOperator != null) {
            explanation =
                    "No proposal: it also covers "
                            + unmeasuredOperator
                            + ", which has not been measured. Give that a hint of its own.";
        } else {
            MissRatioCurve.Point point = shortest.get();
            proposedRetention = point.retention.withOptions(retention.getOptions());
            explanation =
                    String.format(
                                    "%s '%s': it would have missed %s of the %s returns seen, and would hold %s.",
                                    proposedRetention.equals(retention) ? "Keep" : "Write",
                                    proposedRetention.formatDuration(),
                                    point.missRatio == 0
                                            ? "none"
                                            : NumberFormats.formatPercent(point.missRatio),
                                    NumberFormats.formatCount(point.sampleSize),
                                    NumberFormats.formatBytes(point.sizeBytes))
                            + explainSkew(point);
        }
    }

    private String explainMissingProposal(double maxMissRatio) {
        Optional<MissRatioCurve.Point> longest = curve.findLongestTested();
        if (curve.isProcessingTimeReplay()) {
            return "the job has read its input to the end, so the wall clock tells how fast it ran, and not how far apart the rows are. Measure a replay with "
                    + HintFormatter.formatCall(REPLAY_RETENTION)
                    + ".";
        } else if (longest.isEmpty()) {
            return "it has been watched too briefly to test any retention.";
        } else if (longest.get().missRatio > maxMissRatio) {
            return String.format(
                    "%s is the longest retention that has been tested, and it would have missed %s of returns. Testing a retention takes %d times its length.",
                    longest.get().retention,
                    NumberFormats.formatPercent(longest.get().missRatio),
                    MissRatioCurve.MIN_OBSERVATION_FACTOR);
        }
        Optional<String> rejectionReason = curve.findRejectionReason(longest.get(), maxMissRatio);
        MissRatioCurve.Point point =
                curve.findShortestUnrefuted(maxMissRatio).orElse(longest.get());
        long requiredCount = MissRatioCurve.getRequiredSampleSize(maxMissRatio);
        if (curve.isReordered(point, maxMissRatio)) {
            return "a join has read rows more than "
                    + point.retention
                    + " out of event-time order, so the gaps between matching rows are unknown. Its inputs or partitions are read at different paces: align their watermarks, or watch the live job.";
        } else if (point.sampleSize < requiredCount) {
            return explainSmallSample(point, requiredCount, maxMissRatio);
        }
        return longest.get().retention
                + ", the longest retention that has been tested, "
                + rejectionReason.orElse(
                        "missed too many of the sampled returns to rule out a higher share. Watch for longer, or raise --max-miss.");
    }

    private String explainSmallSample(
            MissRatioCurve.Point point, long requiredCount, double maxMissRatio) {
        String remedy = "Watch for longer, or raise --max-miss.";
        if (curve.sampledReaccessCount >= requiredCount) {
            remedy =
                    "Measure with a longer retention, under which all returns are counted, or watch for longer.";
        } else if (point.sampleSize > 0) {
            long requiredMillis =
                    Math.round((double) curve.observedMillis * requiredCount / point.sampleSize);
            remedy =
                    "Watch for about "
                            + NumberFormats.formatDuration(requiredMillis)
                            + " in all, or raise --max-miss.";
        }
        return String.format(
                "%s returns have been seen, and it takes %s to show that no more than %s are missed. %s",
                NumberFormats.formatCount(point.sampleSize),
                NumberFormats.formatCount(requiredCount),
                NumberFormats.formatPercent(maxMissRatio),
                remedy);
    }

    /** Returns a caveat if the input's skew is comparable to the retention of {@code point}. */
    private String explainSkew(MissRatioCurve.Point point) {
        long skewMillis =
                states.stream().mapToLong(state -> state.operatorStats.skewMs).max().orElse(0);
        return 2 * skewMillis < point.retention.getTtl().toMillis()
                ? ""
                : " Rows were read up to "
                        + NumberFormats.formatDuration(skewMillis)
                        + " out of order, as from several partitions, so the live job may need less.";
    }

    /**
     * Returns the index of the candidate to center the curve on: the proposal or, without one, the
     * candidate at which the miss ratio falls to the maximum.
     */
    public int getFocusIndex() {
        return proposedRetention == null
                ? kneeIndex
                : curve.countShorterCandidates(proposedRetention);
    }

    /** Returns the proposed retention, or null if no retention was measured to be safe. */
    public @Nullable Retention getProposedRetention() {
        return proposedRetention;
    }

    boolean hasDifferentProposal() {
        return proposedRetention != null && !proposedRetention.equals(retention);
    }

    /** Returns a description of the proposal, or of the reason why there is none. */
    public String getExplanation() {
        return explanation;
    }

    /**
     * Returns the retention changes that apply the proposal. Without a proposal, they preserve the
     * current retention.
     */
    List<RetentionChange> getRetentionChanges() {
        Retention targetRetention = Objects.requireNonNullElse(proposedRetention, retention);
        return retentionChanges.stream()
                .filter(change -> !targetRetention.equals(retention) || change.getAlias() != null)
                .map(change ->
                        new RetentionChange(
                                change.getSite(), change.getAlias(), targetRetention, true))
                .toList();
    }

    /** Adjusts the proposal to the scope's effective retention after all edits are applied. */
    void reconcileProposal(Function<MeasuredState, Retention> editedRetentionLookup) {
        Retention effectiveRetention =
                states.stream().map(editedRetentionLookup).min(Retention.BY_DURATION).orElseThrow();
        if (proposedRetention != null && !effectiveRetention.equals(proposedRetention)) {
            explanation =
                    String.format(
                            "%s '%s'. For its own returns %s would do, but check would then find a wrong result.",
                            effectiveRetention.equals(retention) ? "Keep" : "Write",
                            effectiveRetention.formatDuration(),
                            proposedRetention.formatDuration());
            proposedRetention = effectiveRetention;
        }
    }

    void discardProposal() {
        if (proposedRetention != null && !proposedRetention.equals(retention)) {
            explanation =
                    String.format(
                            "No proposal: %s would do for its own returns, but no edit was found that check accepts.",
                            proposedRetention.formatDuration());
            proposedRetention = null;
        }
    }
}
