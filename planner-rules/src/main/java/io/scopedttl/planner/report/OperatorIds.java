// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * Computes the operator IDs of a job that are reproducible. Some UIDs contain a process-wide
 * counter, and an operator without a UID inherits that dependency through the IDs of its inputs.
 */
final class OperatorIds {
    private final StreamGraph streamGraph;
    private final Map<Integer, byte[]> hashes;

    /**
     * Computes the IDs of {@code streamGraph}. {@code uidFormat} is the value of {@code
     * table.exec.uid.format}.
     */
    OperatorIds(StreamGraph streamGraph, String uidFormat) {
        this.streamGraph = streamGraph;
        hashes =
                new HashMap<>(
                        new StreamGraphHasherV2()
                                .traverseStreamGraphAndGenerateHashes(streamGraph));
        Pattern counterUidPattern = compileCounterUidPattern(uidFormat);
        for (StreamNode node : streamGraph.getStreamNodes()) {
            if (node.getTransformationUID() != null
                    && counterUidPattern.matcher(node.getTransformationUID()).find()) {
                hashes.remove(node.getId());
                findDownstreamNodes(node, next -> next.getTransformationUID() == null)
                        .forEach(hashes::remove);
            }
        }
    }

    private static Pattern compileCounterUidPattern(String format) {
        String nodeUidRegex =
                StringUtils.replaceEach(
                        Pattern.quote(format),
                        new String[] {"<id>", "<version>", "<type>", "<transformation>"},
                        new String[] {
                            "\\E\\d+\\Q", "\\E\\d+\\Q", "\\E[a-z-]+\\Q", "\\E[a-z-]+\\Q"
                        });
        // The UIDs of a sink's additional operators have a prefix before the sink's UID.
        return Pattern.compile(
                "^tableCollectSink_\\d+$"
                        + (format.contains("<id>") ? "|(^| )" + nodeUidRegex + "($| )" : ""));
    }

    Optional<String> findId(int node) {
        return Optional.ofNullable(hashes.get(node))
                .map(hash -> new OperatorID(hash).toHexString());
    }

    /**
     * Returns the IDs of the operators of {@code sink}. Flink expands the sink's last
     * transformation into several operators that are named after it.
     */
    List<String> getWriterIds(Transformation<?> sink) {
        return streamGraph.getStreamNodes().stream()
                .filter(node ->
                        node.getId() == sink.getId()
                                || node.getOperatorName().startsWith(sink.getName() + ": "))
                .flatMap(node -> findId(node.getId()).stream())
                .sorted()
                .collect(toList());
    }

    /**
     * Returns the IDs of the operators between {@code node} and the next operators with keyed
     * state.
     */
    List<String> getStatelessSuccessorIds(StreamNode node) {
        return findDownstreamNodes(node, next -> next.getStateKeySerializer() == null).stream()
                .flatMap(id -> findId(id).stream())
                .sorted()
                .collect(toList());
    }

    private Set<Integer> findDownstreamNodes(StreamNode start, Predicate<StreamNode> included) {
        Set<Integer> found = new LinkedHashSet<>();
        Deque<StreamNode> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            for (StreamEdge edge : pending.pop().getOutEdges()) {
                StreamNode next = streamGraph.getTargetVertex(edge);
                if (included.test(next) && found.add(next.getId())) {
                    pending.push(next);
                }
            }
        }
        return found;
    }
}
