// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.planner.flink.StateMetadataAccessor;
import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.runtime.Retention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** Determines whether the retention of an operator input originates from Flink's keyed hint. */
final class KeyedHints {
    private KeyedHints() {}

    static RetentionOrigin getRetentionOrigin(
            RelNode rel, int input, Retention retention, ScopeAssignment assignment) {
        for (RelHint hint : RelNodeAccessor.getKeyedHints(rel)) {
            String duration = findDuration(rel, hint, input);
            if (duration == null) {
                continue;
            }
            if (Nodes.hasKind(rel, OperatorKind.MULTI_JOIN)
                    && StateMetadataAccessor.isUnnamed(duration)) {
                return assignment.getScope() != null
                        ? assignment.getOrigin()
                        : RetentionOrigin.UNNAMED_INPUT;
            }
            if (TimeUtils.parseDuration(duration).equals(retention.getTtl())) {
                return RetentionOrigin.KEYED_HINT;
            }
        }
        return assignment.getOrigin();
    }

    /** Returns true if a keyed hint of the join {@code rel} names {@code input}. */
    static boolean isInputNamed(RelNode rel, int input) {
        return RelNodeAccessor.getKeyedHints(rel).stream()
                .map(hint -> findDuration(rel, hint, input))
                .anyMatch(
                        duration -> duration != null && !StateMetadataAccessor.isUnnamed(duration));
    }

    private static @Nullable String findDuration(RelNode rel, RelHint hint, int input) {
        if (rel instanceof Join) {
            return hint.kvOptions.get(input == 0 ? FlinkHints.LEFT_INPUT : FlinkHints.RIGHT_INPUT);
        }
        return input < hint.listOptions.size() ? hint.listOptions.get(input) : null;
    }
}
