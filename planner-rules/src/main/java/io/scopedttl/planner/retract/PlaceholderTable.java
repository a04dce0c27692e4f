// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toSet;

import io.scopedttl.runtime.retract.RetractionMode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalIntermediateTableScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalIntermediateTableScan;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.apache.flink.table.planner.plan.stats.FlinkStatistic;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.apache.flink.table.planner.plan.trait.ModifyKindSet;

/**
 * The output of a {@link RetractionMarker}, as the table that the segment above it scans. Flink
 * derives that segment's changelog modes and keys from it.
 */
final class PlaceholderTable extends IntermediateRelTable {
    final RetractionMarker marker;

    /** Scans of tables with the same {@code index} are equal. */
    PlaceholderTable(RetractionMarker marker, int index) {
        super(
                List.of(marker.getRelTypeName() + index),
                marker,
                ModifyKindSet.ALL_CHANGES,
                true,
                findKey(marker).map(Set::of).orElse(null),
                createStatistic(marker));
        this.marker = marker;
    }

    private static Optional<ImmutableBitSet> findKey(RetractionMarker marker) {
        ImmutableBitSet key = ImmutableBitSet.of(marker.identity.columns);
        return marker.identity.mode == RetractionMode.UPSERT
                        && key.length() <= marker.getColumnCount()
                ? Optional.of(key)
                : Optional.empty();
    }

    private static FlinkStatistic createStatistic(RetractionMarker marker) {
        List<String> names = marker.getRowType().getFieldNames();
        return FlinkStatistic.builder()
                .uniqueKeys(
                        findKey(marker)
                                .filter(key -> !key.isEmpty())
                                .map(key ->
                                        Set.of(
                                                key.asList().stream()
                                                        .map(names::get)
                                                        .collect(toSet())))
                                .orElse(null))
                .build();
    }

    /** Returns a scan in the convention of the marker. */
    RelNode createScan() {
        RelOptCluster cluster = marker.getCluster();
        RelTraitSet traits = marker.getTraitSet();
        if (traits.contains(FlinkConventions.STREAM_PHYSICAL())) {
            return new StreamPhysicalIntermediateTableScan(
                    cluster, traits, this, marker.getRowType());
        }
        return traits.contains(FlinkConventions.LOGICAL())
                ? new FlinkLogicalIntermediateTableScan(cluster, traits, this)
                : new LogicalTableScan(cluster, traits, List.of(), this);
    }

    @Override
    public List<RelCollation> getCollationList() {
        return List.of();
    }

    @Override
    public RelDistribution getDistribution() {
        return FlinkRelDistribution.ANY();
    }
}
