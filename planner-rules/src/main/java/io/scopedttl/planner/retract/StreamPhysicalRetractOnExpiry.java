// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.flink.RetractionNodes;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.runtime.Retention;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelShuttle;
import org.apache.calcite.rel.RelVisitor;
import org.apache.calcite.rel.RelWriter;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalIntermediateTableScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMiniBatchAssigner;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * The operator of RETRACT_ON_EXPIRY. It has an input, but extends a scan, because only for a scan
 * does Flink take the unique keys from the node itself.
 */
public final class StreamPhysicalRetractOnExpiry extends StreamPhysicalIntermediateTableScan {
    private final RetractionMarker marker;

    StreamPhysicalRetractOnExpiry(RetractionMarker marker) {
        super(
                marker.getCluster(),
                marker.getTraitSet(),
                new PlaceholderTable(marker, 0),
                marker.getRowType());
        this.marker = marker;
    }

    public Scope getScope() {
        return marker.scope;
    }

    /** Returns the scope's retention, or the one that the keyed form gives this input. */
    public Retention getRetention() {
        return marker.retention;
    }

    @Override
    public List<RelNode> getInputs() {
        return marker.getInputs();
    }

    @Override
    public void childrenAccept(RelVisitor visitor) {
        visitor.visit(marker.getInput(), 0, this);
    }

    @Override
    public RelNode accept(RelShuttle shuttle) {
        return shuttle.visit((RelNode) this);
    }

    @Override
    public void replaceInput(int inputIndex, RelNode input) {
        marker.replaceInput(inputIndex, input);
        recomputeDigest();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new StreamPhysicalRetractOnExpiry(marker.copy(traits, inputs));
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return marker.explainTerms(writer);
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return RetractionNodes.createNode(
                ShortcutUtils.unwrapTableConfig(this),
                marker.identity.mode,
                marker.identity.columns,
                marker.sequenceColumn,
                FlinkTypeFactory.toLogicalRowType(getRowType()),
                getRelDetailedDescription());
    }

    /**
     * Returns {@code plan} with each of these nodes replaced by one that prints the same, and that
     * the analyzers of {@code EXPLAIN PLAN_ADVICE} pass over. They reject an unknown class.
     */
    public static RelNode replaceForAdvice(RelNode plan) {
        RelNode rel =
                RelChildren.mapChildren(plan, StreamPhysicalRetractOnExpiry::replaceForAdvice);
        return rel instanceof StreamPhysicalRetractOnExpiry
                ? new AdviceNode(((StreamPhysicalRetractOnExpiry) rel).marker)
                : rel;
    }

    private static final class AdviceNode extends StreamPhysicalMiniBatchAssigner {
        private final RetractionMarker marker;

        AdviceNode(RetractionMarker marker) {
            super(marker.getCluster(), marker.getTraitSet(), marker.getInput());
            this.marker = marker;
        }

        @Override
        public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
            return new AdviceNode(marker.copy(traits, inputs));
        }

        @Override
        public String getRelTypeName() {
            return marker.getRelTypeName();
        }

        @Override
        public RelWriter explainTerms(RelWriter writer) {
            return marker.explainTerms(writer);
        }
    }
}
