// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.analysis.RetractionDeterminism;
import io.scopedttl.planner.analysis.UniqueKeys;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/** The columns by which a retraction of a scope's input finds its row. */
final class RowIdentity {
    static final RowIdentity APPEND_ONLY = new RowIdentity(RetractionMode.APPEND, List.of());

    final RetractionMode mode;
    final List<Integer> columns;

    RowIdentity(RetractionMode mode, List<Integer> columns) {
        this.mode = mode;
        this.columns = columns;
    }

    /** Returns the identity of the rows of the optimized {@code plan}. */
    static RowIdentity deriveFromPlan(RelNode plan) {
        if (!new ChangelogAnalyzer().emitsUpdates(plan)) {
            return APPEND_ONLY;
        }
        return UniqueKeys.getUpsertKeys(plan).stream()
                .min(
                        Comparator.comparingInt(ImmutableBitSet::cardinality)
                                .thenComparing(Comparator.naturalOrder()))
                .map(key -> new RowIdentity(RetractionMode.UPSERT, key.asList()))
                .orElseGet(() ->
                        new RowIdentity(
                                RetractionMode.MULTISET,
                                RetractionDeterminism.findExactColumns(plan)));
    }

    boolean isAppendOnly() {
        return mode == RetractionMode.APPEND || mode == RetractionMode.DISTINCT;
    }

    RowIdentity mapColumns(UnaryOperator<Integer> mapper) {
        return new RowIdentity(mode, columns.stream().map(mapper).collect(toList()));
    }

    /** Returns the identity after an operator that can emit several rows for one. */
    RowIdentity allowDuplicates() {
        return mode == RetractionMode.UPSERT
                ? new RowIdentity(RetractionMode.MULTISET, columns)
                : this;
    }
}
