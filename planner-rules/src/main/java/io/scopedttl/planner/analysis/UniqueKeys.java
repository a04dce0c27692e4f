// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.metadata.FlinkRelMetadataQuery;

/** Queries the unique keys and upsert keys that Flink derives for an operator's input. */
public final class UniqueKeys {
    private UniqueKeys() {}

    /**
     * Returns the unique keys that are invariant under updates. After an exchange, each contains
     * the exchange's key.
     */
    public static Set<ImmutableBitSet> getUpsertKeys(RelNode input) {
        return Objects.requireNonNullElse(getMetadataQuery(input).getUpsertKeys(input), Set.of());
    }

    /** Returns the unique keys of {@code input}, including those that an update can change. */
    public static Set<ImmutableBitSet> getUniqueKeys(RelNode input) {
        return Objects.requireNonNullElse(getMetadataQuery(input).getUniqueKeys(input), Set.of());
    }

    private static FlinkRelMetadataQuery getMetadataQuery(RelNode rel) {
        return FlinkRelMetadataQuery.reuseOrCreate(rel.getCluster().getMetadataQuery());
    }
}
