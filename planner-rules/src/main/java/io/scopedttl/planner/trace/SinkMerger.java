// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.reuse.SinkReuser;

/**
 * Merges operator trees as Flink merges inserts into the same table: into one sink over a union.
 */
final class SinkMerger {
    private SinkMerger() {}

    static List<OperatorTree> mergeSinks(List<OperatorTree> sinks) {
        List<List<OperatorTree>> groups = new ArrayList<>();
        for (OperatorTree sink : sinks) {
            List<OperatorTree> group =
                    groups.stream()
                            .filter(existingGroup -> canMerge(existingGroup.get(0), sink))
                            .findFirst()
                            .orElseGet(ArrayList::new);
            if (group.isEmpty()) {
                groups.add(group);
            }
            group.add(sink);
        }
        List<OperatorTree> merged = new ArrayList<>();
        groups.forEach(group -> merged.add(group.size() == 1 ? group.get(0) : mergeGroup(group)));
        return merged;
    }

    /**
     * Returns true if Flink merges the two sinks. Passes copies to {@code SinkReuser}, because it
     * mutates the sinks that it merges.
     */
    private static boolean canMerge(OperatorTree first, OperatorTree second) {
        List<RelNode> copies = List.of(copySink(first.rel), copySink(second.rel));
        return new SinkReuser(true).reuseDuplicatedSink(copies).size() == 1;
    }

    private static RelNode copySink(RelNode sink) {
        return sink.copy(sink.getTraitSet(), sink.getInputs());
    }

    private static OperatorTree mergeGroup(List<OperatorTree> group) {
        List<OperatorTree> inputs = new ArrayList<>();
        group.forEach(sink -> inputs.add(sink.inputs.get(0)));
        OperatorTree union = new OperatorTree(RelKind.UNION, group.get(0).rel, inputs);
        OperatorTree sink = new OperatorTree(RelKind.SINK, group.get(0).rel, List.of(union));
        group.forEach(sink::inheritOrigins);
        union.inheritOrigins(sink);
        return sink;
    }
}
