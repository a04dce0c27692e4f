// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScopeAssignmentTest {
    private static final Retention JOB_RETENTION = Retention.parse("2h");
    private final ScopeAssignment hour = createOwnAssignment("1h");
    private final ScopeAssignment day = createOwnAssignment("1d");

    private static ScopeAssignment createOwnAssignment(String retention) {
        return new ScopeAssignment(
                Scope.createForTableApi(Retention.parse(retention)), RetentionOrigin.OWN_HINT);
    }

    @Test
    void keepsScopeWhenInherited() {
        assertThat(hour.isOwnHint()).isTrue();
        assertThat(hour.toInherited())
                .isEqualTo(new ScopeAssignment(hour.getScope(), RetentionOrigin.INHERITED))
                .isNotEqualTo(hour);
        assertThat(ScopeAssignment.JOB.toInherited().getRetention(JOB_RETENTION))
                .isEqualTo(JOB_RETENTION);
    }

    @Test
    void findsFirstLongestAssignment() {
        ScopeAssignment never = createOwnAssignment("never");
        assertThat(
                        ScopeAssignment.findLongest(
                                List.of(hour, day, createOwnAssignment("1d")), JOB_RETENTION))
                .isSameAs(day);
        assertThat(ScopeAssignment.findLongest(List.of(day, never), JOB_RETENTION)).isSameAs(never);
        assertThat(ScopeAssignment.findLongest(List.of(hour, ScopeAssignment.JOB), JOB_RETENTION))
                .isSameAs(ScopeAssignment.JOB);
        assertThat(ScopeAssignment.findLongest(List.of(), JOB_RETENTION))
                .isSameAs(ScopeAssignment.JOB);
    }

    @Test
    void changesOriginOnlyIfMergedRetentionsDiffer() {
        assertThat(
                        ScopeAssignment.mergeAssignments(
                                List.of(hour, createOwnAssignment("1h")), true, JOB_RETENTION))
                .isSameAs(hour);
        assertThat(ScopeAssignment.mergeAssignments(List.of(hour, day), false, JOB_RETENTION))
                .isEqualTo(new ScopeAssignment(day.getScope(), RetentionOrigin.SHARED));
        assertThat(ScopeAssignment.mergeAssignments(List.of(hour, day), true, JOB_RETENTION))
                .isEqualTo(new ScopeAssignment(day.getScope(), RetentionOrigin.UNDECIDED));
    }
}
