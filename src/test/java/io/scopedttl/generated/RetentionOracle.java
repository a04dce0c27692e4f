// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import io.scopedttl.generated.GeneratedBlock.SharedQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.TimeUtils;

/**
 * Checks each operator of a compiled plan against the block whose id it encodes. Reads only the
 * plan's JSON and the generator's blocks, and uses no production code.
 */
final class RetentionOracle {
    private static final Pattern LITERALS = Pattern.compile("(?<![\\w(])(9\\d\\d\\d)\\b");
    private static final Pattern RESULT_TYPES = Pattern.compile("VARCHAR\\((5\\d\\d\\d)\\)");
    private static final Pattern KEY_TYPES = Pattern.compile("VARCHAR\\((1\\d\\d\\d)\\)");
    private static final Pattern TABLES = Pattern.compile("default_database[., ]+(\\w+)");

    private static final long EXTENDED_HOURS = 36_500 * 24;

    final List<String> violations = new ArrayList<>();
    int exactCount;
    int boundedCount;

    private final QueryGenerator job;
    private final Map<Integer, JsonNode> nodes = new HashMap<>();
    private final Map<JsonNode, List<JsonNode>> inputs = new IdentityHashMap<>();
    private final Map<JsonNode, ExpectedRetentions> expectedByNode = new IdentityHashMap<>();

    /** The nodes upstream of a join input whose rows are refreshed by matches. */
    private final Set<JsonNode> outerInputProducers =
            Collections.newSetFromMap(new IdentityHashMap<>());

    /** The retentions that the paths from the sinks to one operator require. */
    private static final class ExpectedRetentions {
        final Set<Long> ownHintHours = new HashSet<>();
        final Set<Long> requiredHours = new HashSet<>();

        /** Join reordering mixes the joins of several blocks, so any of these values is valid. */
        final Set<Long> alternativeHours = new HashSet<>();
    }

    RetentionOracle(QueryGenerator job, JsonNode plan) {
        this.job = job;
        plan.get("nodes").forEach(node -> nodes.put(node.get("id").asInt(), node));
        nodes.values().forEach(node -> inputs.put(node, new ArrayList<>()));
        for (JsonNode edge : plan.get("edges")) {
            inputs.get(nodes.get(edge.get("target").asInt()))
                    .add(nodes.get(edge.get("source").asInt()));
        }
        nodes.values().stream()
                .filter(n -> getNodeType(n).equals("sink"))
                .forEach(n -> visitNode(n, Map.of(), List.of()));
        nodes.values().stream()
                .filter(n -> getNodeType(n).equals("join"))
                .forEach(this::addOuterInputs);
        expectedByNode.forEach(this::checkRetention);
    }

    private void addOuterInputs(JsonNode join) {
        String type = join.at("/joinSpec/joinType").asText();
        if (!type.matches("INNER|RIGHT")) {
            addOuterInputProducer(inputs.get(join).getFirst());
        }
        if (type.matches("FULL|RIGHT")) {
            addOuterInputProducer(inputs.get(join).getLast());
        }
    }

    private void addOuterInputProducer(JsonNode node) {
        if (outerInputProducers.add(node)) {
            inputs.get(node).forEach(this::addOuterInputProducer);
        }
    }

    private void visitNode(
            JsonNode node,
            Map<SharedQuery, GeneratedBlock> readers,
            List<GeneratedBlock> consumerBlocks) {
        List<GeneratedBlock> blocks = consumerBlocks;
        Map<SharedQuery, GeneratedBlock> inputReaders = new HashMap<>(readers);
        if (!getRetentionHours(node).isEmpty()) {
            ExpectedRetentions expected =
                    expectedByNode.computeIfAbsent(node, key -> new ExpectedRetentions());
            // A first aggregation phase, or an auxiliary operator that reads no column, has no id
            // and belongs to its consumer's block. So does a ROW_NUMBER that remains an OVER
            // window; its id is in the downstream filter.
            List<GeneratedBlock> named =
                    getNodeType(node).startsWith("incremental") || isRowNumber(node)
                            ? List.of()
                            : findBlocks(node);
            blocks = named.isEmpty() ? consumerBlocks : named;
            for (GeneratedBlock block : blocks) {
                if (block.sharedQuery != null && !readers.containsKey(block.sharedQuery)) {
                    continue;
                }
                expected.requiredHours.add(block.getRetentionHours(readers));
                if (blocks.size() == 1 && block.hasOwnHint(readers)) {
                    expected.ownHintHours.add(block.getRetentionHours(readers));
                }
                if (block.inputQuery != null) {
                    inputReaders.put(block.inputQuery, block);
                }
            }
            if (job.isJoinReorderEnabled() && getNodeType(node).endsWith("join")) {
                addReorderingAlternatives(node, expected, readers);
            }
        }
        List<GeneratedBlock> filtered =
                getNodeType(node).equals("calc") ? findFilteredRankBlocks(node) : List.of();
        for (JsonNode input : inputs.get(node)) {
            visitNode(input, inputReaders, filtered.isEmpty() ? blocks : filtered);
        }
    }

    private static boolean isRowNumber(JsonNode node) {
        return getNodeType(node).equals("over-aggregate")
                && node.get("description").asText().matches(".*orderBy=.v.*ROW_NUMBER.*");
    }

    private List<GeneratedBlock> findFilteredRankBlocks(JsonNode node) {
        return parseBlockIds(
                        LITERALS, node.get("description").asText(), GeneratedBlock.LITERAL_BASE)
                .stream()
                .map(job.blocks::get)
                .filter(block -> block.isWrapped)
                .toList();
    }

    private void addReorderingAlternatives(
            JsonNode node, ExpectedRetentions expected, Map<SharedQuery, GeneratedBlock> readers) {
        boolean hasLiteral = !findMatches(LITERALS, node.get("description").asText()).isEmpty();
        long minHours = hasLiteral ? Collections.max(expected.requiredHours) : 0;
        job.blocks.stream()
                .filter(b ->
                        b.isJoin && (b.sharedQuery == null || readers.containsKey(b.sharedQuery)))
                .map(b -> b.getRetentionHours(readers))
                .filter(hours -> hours >= minHours)
                .forEach(expected.alternativeHours::add);
    }

    private void checkRetention(JsonNode node, ExpectedRetentions expected) {
        Set<Long> actualHours = getRetentionHours(node);
        if (outerInputProducers.contains(node)
                && actualHours.remove(EXTENDED_HOURS)
                && actualHours.isEmpty()) {
            boundedCount++;
            return;
        }
        boolean isLongest =
                !expected.requiredHours.isEmpty()
                        && actualHours.equals(Set.of(Collections.max(expected.requiredHours)));
        if (isLongest && actualHours.containsAll(expected.ownHintHours)) {
            exactCount++;
        } else if (actualHours.size() == 1 && expected.alternativeHours.containsAll(actualHours)) {
            boundedCount++;
        } else {
            violations.add(
                    "%s has %s hours; its uses need %s, their own hints %s"
                            .formatted(
                                    node.get("description").asText(),
                                    actualHours,
                                    expected.requiredHours,
                                    expected.ownHintHours));
        }
    }

    private List<GeneratedBlock> findBlocks(JsonNode node) {
        String type = getNodeType(node);
        if (type.equals("sink") || type.equals("changelog-normalize")) {
            JsonNode named = node;
            while (!TABLES.matcher(named.get("description").asText()).find()) {
                named = inputs.get(named).get(0);
            }
            return List.of(
                    job.blocksByTable.get(
                            findMatches(TABLES, named.get("description").asText()).get(0)));
        }
        Set<Integer> ids =
                parseBlockIds(
                        LITERALS, node.get("description").asText(), GeneratedBlock.LITERAL_BASE);
        if (ids.isEmpty() && type.endsWith("aggregate")) {
            ids =
                    parseBlockIds(
                            RESULT_TYPES,
                            node.get("outputType").toString(),
                            GeneratedBlock.RESULT_LENGTH_BASE);
        }
        if (type.endsWith("group-aggregate") && node.get("grouping").isEmpty()) {
            return ids.stream().map(job.blocks::get).toList();
        }
        if (type.equals("over-aggregate")) {
            int key = node.at("/overSpec/partition/fields/0").asInt();
            ids =
                    parseBlockIds(
                            KEY_TYPES,
                            node.at("/outputType/fields/" + key).toString(),
                            GeneratedBlock.KEY_LENGTH_BASE);
        }
        if (ids.isEmpty() || type.equals("multi-join")) {
            ids.addAll(findKeyBlockIds(node, !ids.isEmpty()));
        }
        return ids.stream().map(job.blocks::get).toList();
    }

    /**
     * Returns the block ids in key types. A multi-join also contains the joins without a literal,
     * which cast their key instead.
     */
    private Set<Integer> findKeyBlockIds(JsonNode node, boolean joinsOnly) {
        StringBuilder types = new StringBuilder(node.path("joinSpec").toString());
        inputs.get(node).forEach(input -> types.append(input.get("outputType")));
        Set<Integer> ids =
                parseBlockIds(KEY_TYPES, types.toString(), GeneratedBlock.KEY_LENGTH_BASE);
        if (joinsOnly) {
            int conditionCount = inputs.get(node).size() - 1;
            boolean allHaveLiterals =
                    findMatches(LITERALS, node.get("description").asText()).size()
                            >= conditionCount;
            ids.removeIf(id -> allHaveLiterals || !job.blocks.get(id).isJoin);
        }
        return ids;
    }

    private static Set<Integer> parseBlockIds(Pattern pattern, String text, int base) {
        Set<Integer> ids = new TreeSet<>();
        findMatches(pattern, text).forEach(number -> ids.add(Integer.parseInt(number) - base));
        return ids;
    }

    private static List<String> findMatches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    private static Set<Long> getRetentionHours(JsonNode node) {
        List<String> ttls = new ArrayList<>(node.path("state").findValuesAsText("ttl"));
        if (getNodeType(node).equals("over-aggregate")) {
            ttls.add(
                    node.path("configuration")
                            .path("table.exec.state.ttl")
                            .asText(GeneratedBlock.JOB_TTL_HOURS + "h"));
        }
        Set<Long> hours = new HashSet<>();
        for (String ttl : ttls) {
            long value = TimeUtils.parseDuration(ttl).toHours();
            hours.add(value == 0 ? GeneratedBlock.NEVER : value);
        }
        return hours;
    }

    private static String getNodeType(JsonNode node) {
        return node.get("type").asText().replaceAll("^stream-exec-|_\\d+$", "");
    }
}
