// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import static java.util.stream.Collectors.joining;

import io.scopedttl.support.SeededRandom;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One block of a generated job, defined as a view over the previous block. */
final class JobBlock {
    static final List<String> KEYS = List.of("k", "id", "id, k");
    static final List<String> DURATIONS = List.of("'1h'", "'6h'", "'2d'");
    static final String NEVER = "'0'";

    /** Matches the placeholders that apply only to a job with the extra column w. */
    private static final Pattern EXTRA_COLUMN_PATTERN = Pattern.compile("<([^<>]*\\bw\\b[^<>]*)>");

    final BlockTemplate template;
    String variant;
    String key;

    /** The hint's duration, or empty for no hint. */
    String duration;

    String option = "";

    /**
     * The duration for the second of two duplicate aggregates, or empty to use {@code duration}.
     */
    String duplicateDuration = "";

    /** Rows with this value are filtered out; negative for no filter. */
    long excludedValue;

    String alias = "total";
    boolean hasSecondCall;

    JobBlock(SeededRandom random, boolean hasTimeAttributes) {
        // Favor aggregates, joins and Top-N, the most common operators in real jobs.
        template = chooseTemplate(random, hasTimeAttributes);
        variant = random.chooseElement(template.variants);
        key = random.chooseElement(KEYS);
        duration =
                random.nextBoolean(60)
                        ? random.chooseElement(DURATIONS)
                        : random.chooseOne("", "", NEVER);
        option = random.nextBoolean(15) ? chooseHintOption(random) : "";
        excludedValue = random.nextBoolean(40) ? 1 : -1;
        hasSecondCall = random.nextBoolean(20);
    }

    String chooseHintOption(SeededRandom random) {
        return template == BlockTemplate.JOIN
                ? random.chooseOne("EVENT_TIME", "REFRESH_ON_READ", "'r' = '0'", "'r' = '3d'")
                : "EVENT_TIME";
    }

    /** Returns the statements that create the view {@code name} and its input view. */
    List<String> createViewDefinitions(
            String name,
            String input,
            String valueColumn,
            boolean hasTimeAttributes,
            boolean hasExtraColumn) {
        String rows =
                "SELECT id, k, %s AS v <, w>%s FROM %s%s"
                        .formatted(
                                valueColumn,
                                hasTimeAttributes ? ", pt, ts" : "",
                                input,
                                excludedValue < 0
                                        ? ""
                                        : " WHERE " + valueColumn + " <> " + excludedValue);
        List<String> keys = Arrays.asList(key.split(", "));
        String joinCondition =
                keys.stream().map("l.%1$s = r.%1$s"::formatted).collect(joining(" AND "));
        String duplicateTtl = duplicateDuration.isEmpty() ? duration : duplicateDuration;
        String block =
                template.sqlTemplate
                        .replace("<variant>", variant)
                        .replace("<row>", "id, k, v AS <v> <, w>")
                        .replace("<joined>", "l.id, l.k, l.v + r.v AS <v> <, l.w>")
                        .replace(
                                "<grouped>",
                                formatGroupedColumn("id", keys)
                                        + ", "
                                        + formatGroupedColumn("k", keys))
                        .replace("<on>", joinCondition)
                        .replace("<call>", hasSecondCall ? "+ MIN(v)" : "")
                        .replace("<call OVER x>", hasSecondCall ? "+ MIN(v) OVER x" : "")
                        .replace("<hint>", formatHint(duration))
                        .replace("<twin>", formatHint(duplicateTtl))
                        .replace("<key>", key)
                        .replace("<v>", alias)
                        .replace("<in>", name + "_in");
        return Stream.of(name + "_in AS " + rows, name + " AS " + block)
                .map(view -> "CREATE TEMPORARY VIEW " + expandExtraColumn(view, hasExtraColumn))
                .toList();
    }

    private String formatHint(String ttl) {
        boolean omitsOption = option.isEmpty() || (ttl.equals(NEVER) && !option.startsWith("'"));
        return ttl.isEmpty()
                ? ""
                : "/*+ STATE_TTL(" + ttl + (omitsOption ? "" : ", " + option) + ") */";
    }

    private static BlockTemplate chooseTemplate(SeededRandom random, boolean hasTimeAttributes) {
        if (random.nextBoolean(35)) {
            return random.chooseOne(
                    BlockTemplate.AGGREGATE, BlockTemplate.JOIN, BlockTemplate.TOP_N);
        }
        return random.chooseElement(
                Stream.of(BlockTemplate.values())
                        .filter(template -> hasTimeAttributes || !template.requiresTimeAttributes())
                        .toList());
    }

    private static String formatGroupedColumn(String column, List<String> keys) {
        return keys.contains(column) ? column : "MAX(%1$s) AS %1$s".formatted(column);
    }

    private static String expandExtraColumn(String sql, boolean hasExtraColumn) {
        return EXTRA_COLUMN_PATTERN.matcher(sql).replaceAll(hasExtraColumn ? "$1" : "");
    }
}
