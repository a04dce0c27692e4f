// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Operator.AssignmentReason;
import io.scopedttl.report.State;
import org.jspecify.annotations.Nullable;

/** Maps the planner's origin of a retention to the enums that a report stores. */
final class OriginMapper {
    private OriginMapper() {}

    static AssignmentReason toAssignmentReason(ScopeAssignment assignment) {
        switch (assignment.getOrigin()) {
            case OWN_HINT:
                return AssignmentReason.OWN;
            case SHARED:
                return AssignmentReason.SHARED;
            case UNDECIDED:
                return AssignmentReason.UNDECIDED;
            default:
                return AssignmentReason.INHERITED;
        }
    }

    static State.Origin toStateOrigin(RetentionOrigin origin) {
        switch (origin) {
            case KEYED_HINT:
                return State.Origin.KEYED_HINT;
            case UNNAMED_INPUT:
                return State.Origin.UNNAMED_INPUT;
            case KEYED_JOIN:
                return State.Origin.KEYED_JOIN;
            case REFRESHING_JOIN:
                return State.Origin.REFRESHING_JOIN;
            case MATCHING_JOIN:
                return State.Origin.MATCHING_JOIN;
            case LAGGING_JOIN:
                return State.Origin.LAGGING_JOIN;
            case RETRACTING_SCOPE:
                return State.Origin.RETRACTING_SCOPE;
            default:
                return State.Origin.FRAGMENT;
        }
    }

    /** Returns the origin of the fragment of {@code scope}, which is null outside every scope. */
    static Fragment.Origin toFragmentOrigin(@Nullable Scope scope, boolean jobHasSetting) {
        if (scope == null) {
            return jobHasSetting ? Fragment.Origin.JOB_SETTING : Fragment.Origin.DEFAULT;
        }
        if (scope.getSettingKey() != null) {
            return Fragment.Origin.TABLE_SETTING;
        }
        return scope.getPosition() == null ? Fragment.Origin.TABLE_API : Fragment.Origin.HINT;
    }
}
