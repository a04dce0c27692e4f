// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.support.TableEnvironments;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.shaded.guava33.com.google.common.hash.Hashing;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** A compiled plan, compared without its retentions. */
final class PlanStructure {
    /** The order of these lists in stock Flink's plan is nondeterministic. */
    private static final List<String> UNORDERED_FIELDS =
            List.of("leftUpsertKeys", "rightUpsertKeys", "inputUniqueKeys");

    private final Map<Integer, ObjectNode> nodes = new HashMap<>();
    private final Map<Integer, String> retentions = new HashMap<>();
    private final Map<Integer, List<Integer>> inputs = new HashMap<>();

    PlanStructure(JsonNode plan) {
        for (JsonNode original : plan.get("nodes")) {
            ObjectNode node = original.deepCopy();
            int id = node.remove("id").asInt();
            ObjectNode configuration = node.withObjectProperty("configuration");
            retentions.put(
                    id,
                    node.remove("state") + " " + configuration.remove(TableEnvironments.JOB_TTL));
            configuration.remove(HintedNodes.HINTED.key());
            configuration.remove(HintedNodes.SOURCE.key());
            configuration.remove(HintedNodes.RETRACTING_INPUTS.key());
            configuration
                    .properties()
                    .removeIf(option ->
                            option.getKey().startsWith(HintedNodes.INEXACT_COLUMNS_PREFIX));

            node.remove("configuration");
            node.set("configuration", configuration);
            for (String field : UNORDERED_FIELDS) {
                node.put(
                        field,
                        new TreeSet<>(List.of(node.path(field).toString().split("[\\[\\]]+,?")))
                                .toString());
            }
            nodes.put(id, node);
            inputs.put(id, new ArrayList<>());
        }
        plan.get("edges")
                .forEach(e -> inputs.get(e.get("target").asInt()).add(e.get("source").asInt()));
    }

    /**
     * Returns true if the nodes and ids equal those of {@code baseline}, or the only extra nodes
     * are duplicate subplans with different retentions.
     */
    boolean matchesBaseline(PlanStructure baseline) {
        if (nodes.size() == baseline.nodes.size()) {
            return nodes.equals(baseline.nodes) && inputs.equals(baseline.inputs);
        }
        Set<String> subplans = computeSubplanDigests(false);
        int extraNodeCount = nodes.size() - baseline.nodes.size();
        return subplans.equals(baseline.computeSubplanDigests(false))
                && extraNodeCount <= computeSubplanDigests(true).size() - subplans.size();
    }

    private Set<String> computeSubplanDigests(boolean withRetention) {
        Map<Integer, String> digests = new HashMap<>();
        // A node's inputs have lower ids.
        for (int id : new TreeSet<>(nodes.keySet())) {
            String text =
                    nodes.get(id)
                            + (withRetention ? retentions.get(id) : "")
                            + inputs.get(id).stream().map(digests::get).toList();
            digests.put(id, Hashing.sha256().hashUnencodedChars(text).toString());
        }
        return new HashSet<>(digests.values());
    }
}
