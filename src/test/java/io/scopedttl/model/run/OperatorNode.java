// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.model.job.SourceTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.types.logical.RowType;

/**
 * An operator of a plan.
 *
 * @param description as in EXPLAIN, such as {@code GroupAggregate(groupBy=[k], select=[k])}
 * @param rowType the output type, or null if the output is not in the table runtime's format
 * @param source the table that this node emits, or null
 * @param inputs the upstream node of each input edge
 */
public record OperatorNode(
        StreamNode vertex,
        StreamConfig config,
        String description,
        RowType rowType,
        SourceTable source,
        List<OperatorNode> inputs) {
    public OperatorID getOperatorId() {
        return config.getOperatorID();
    }

    public String getName() {
        return description.replaceAll("(?s)\\W.*", "");
    }

    public boolean isKeyed() {
        return vertex.getStateKeySerializer() != null;
    }

    public boolean isDataStreamOutput() {
        return getName().startsWith("TableToData");
    }

    public boolean isRegularJoin() {
        return getName().matches("Join|MultiJoin");
    }

    /** Returns true for the first aggregate of a split, whose keys are the buckets of a group. */
    public boolean isPartialAggregate() {
        return description.contains("partialFinalType=[PARTIAL]");
    }

    public boolean isSink() {
        return vertex.getOutEdges().isEmpty();
    }

    /**
     * Returns the upstream node of input {@code inputIndex}, or the first one if that input is a
     * union.
     */
    public OperatorNode getInput(int inputIndex) {
        List<StreamEdge> edges = vertex.getInEdges();
        int edgeIndex =
                IntStream.range(0, edges.size())
                        .filter(i -> getInputIndex(edges.get(i)) == inputIndex)
                        .findFirst()
                        .orElseThrow();
        return inputs.get(edgeIndex);
    }

    int getKeyGroupCount() {
        return vertex.getParallelism() == 1 ? 1 : Subtask.KEY_GROUP_COUNT;
    }

    static int getInputIndex(StreamEdge edgeIndex) {
        return Math.max(0, edgeIndex.getTypeNumber() - 1);
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return vertex.getId();
    }

    @Override
    public String toString() {
        return description;
    }
}
