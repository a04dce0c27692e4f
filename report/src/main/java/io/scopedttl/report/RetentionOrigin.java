// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.util.Objects;

/**
 * Resolves and describes where the retention of one state came from. A JSON report stores three
 * parts of that separately, and the first that applies determines the origin:
 *
 * <ol>
 *   <li>{@link State.Origin}: what replaced the fragment's retention for this state;
 *   <li>{@link Operator.AssignmentReason}: why the operator is in its fragment;
 *   <li>{@link Fragment.Origin}: what set the fragment's retention.
 * </ol>
 */
public final class RetentionOrigin {
    /** The key of Flink's option for the job-level retention. */
    public static final String JOB_TTL_KEY = "table.exec.state.ttl";

    private final Job job;
    private final Operator operator;
    private final State state;
    private final Fragment fragment;

    private RetentionOrigin(Job job, Operator operator, State state) {
        this.job = job;
        this.operator = operator;
        this.state = state;
        this.fragment = job.getFragment(operator);
    }

    public static RetentionOrigin of(Job job, Operator operator, State state) {
        return new RetentionOrigin(job, operator, state);
    }

    /** Describes the hint or setting that sets the retention of {@code fragment}. */
    public static String describeFragment(Fragment fragment) {
        switch (fragment.getOrigin()) {
            case TABLE_API:
                return "Table API";
            case TABLE_SETTING:
                return String.valueOf(fragment.getSettingKey());
            case JOB_SETTING:
                return JOB_TTL_KEY;
            case DEFAULT:
                return JOB_TTL_KEY + ", not set";
            default:
                SourcePosition position = fragment.getPosition();
                String viewSuffix =
                        position.getView() == null ? "" : " in view " + position.getView();
                return "hint" + (position.getLine() == 0 ? "" : " at " + position) + viewSuffix;
        }
    }

    /** Describes the origin of the state's retention. */
    public String describeState() {
        Integer joinId = state.getExtendingJoinId();
        if (joinId != null) {
            return describeExtension(job.getOperators().get(joinId));
        }
        switch (state.getOrigin()) {
            case FRAGMENT:
                return describeAssignment();
            case RETRACTING_SCOPE:
                return (state.getRetention().isNever() ? "until retracted; " : "")
                        + describeAssignment();
            case IGNORED:
                return "Flink ignores the "
                        + fragment.getRetention()
                        + " of "
                        + describeFragment(fragment);
            case KEYED_HINT:
                return Objects.requireNonNullElse(state.getSettingKey(), "Flink's keyed hint");
            default:
                return "not named in Flink's keyed hint";
        }
    }

    private String describeExtension(Operator join) {
        return String.format(
                "lengthened from %s, as %s %s%s",
                fragment.getRetention().formatDuration(),
                join,
                describeExtensionCause(),
                state.getEffectiveRetention().isNever() ? "; stands for never" : "");
    }

    private String describeExtensionCause() {
        switch (state.getOrigin()) {
            case KEYED_JOIN:
                return "keeps its rows by "
                        + Objects.requireNonNullElse(state.getSettingKey(), "a keyed hint");
            case MATCHING_JOIN:
                return "renews its rows on each match";
            case LAGGING_JOIN:
                return "keeps its rows while another input's watermark lags";
            default:
                return "renews its rows on read";
        }
    }

    private String describeAssignment() {
        String fragmentOrigin = describeFragment(fragment);
        switch (operator.getAssignmentReason()) {
            case SHARED:
                return "shared; the longest is from " + fragmentOrigin;
            case UNDECIDED:
                return "undecided; the longest is from " + fragmentOrigin;
            case INHERITED:
                return fragment.isScope() ? "inherited from " + fragmentOrigin : fragmentOrigin;
            default:
                return fragmentOrigin;
        }
    }
}
