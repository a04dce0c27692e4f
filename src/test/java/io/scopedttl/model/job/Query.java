// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A statement with its views and settings. In its SQL, {@code <3>} is the placeholder for the hint
 * at index 3.
 *
 * @param baseTtlMillis the shortest retention; the others are multiples of it
 * @param watermarkDelayMillis the maximum delay that interval joins and windows add to a row or a
 *     watermark
 */
public record Query(
        List<View> views,
        String sink,
        String insert,
        List<Hint> hints,
        Map<String, String> settings,
        long baseTtlMillis,
        long watermarkDelayMillis,
        Set<Trait> traits) {
    public static final String JOB_TTL = "table.exec.state.ttl";
    public static final String MINI_BATCH = "table.exec.mini-batch.enabled";
    public static final String KEEP_FIRST_CLAUSE = " ON CONFLICT DO NOTHING";
    public static final long BATCH_MILLIS = 100;

    /**
     * A property that determines which inputs are valid for a query, and which checks apply to its
     * result.
     */
    public enum Trait {
        EVENT_TIME,
        REFRESH_ON_READ,
        /** An operator sorts rows by event time, and drops those behind the watermark. */
        READS_ROW_TIME,
        /** Some state may expire even if every input row is resent periodically. */
        EXPIRES_ACTIVE_ROWS,
        /** The result depends on the order of an operator's input rows. */
        DEPENDS_ON_ORDER,
        /** The first two hints are on otherwise identical aggregates. */
        DUPLICATE_AGGREGATES,
        /** All inputs of a join are in the join's scope. */
        JOIN_IN_ONE_SCOPE,
        /**
         * The query is one aggregate by {@code k}, whose {@code DISTINCT} calls are split into
         * buckets.
         */
        SPLIT_AGGREGATE,
        /** The query is one aggregate or Top-N, whose key has a period of the row's time. */
        PERIOD_KEY,
        /**
         * Flink may declare a Top-1 append-only, so that its consumers keep the rows that it has
         * replaced.
         */
        ASCENDING_TOP_1,
        /** The sink has {@code ON CONFLICT DO NOTHING}, if the Flink version supports it. */
        KEEPS_FIRST_ON_CONFLICT,
        /** The changed retentions use processing time. */
        CHANGES_CLOCK
    }

    /** The API operation that creates a view, for operations that SQL cannot express. */
    public enum ViewKind {
        TABLE,
        DATA_STREAM,
        TABLE_AGGREGATE
    }

    /**
     * A view that applies {@code kind} to a query. Only a table aggregate uses {@code hintIndex}.
     */
    public record View(String name, String select, ViewKind kind, int hintIndex) {}

    /**
     * A {@code STATE_TTL} hint.
     *
     * @param rightInputMillis the keyed form's retention for the join input {@code r}, or negative
     *     for none
     * @param changeFactor the factor by which a restore may change the retention; 0 for never
     */
    public record Hint(
            long millis, List<String> options, long rightInputMillis, double changeFactor) {
        Hint withChangedRetention(boolean toProcessingTime) {
            return new Hint(
                    (long) (millis * changeFactor),
                    options.stream()
                            .filter(option -> changeFactor > 0)
                            .filter(option -> !toProcessingTime || !option.equals("EVENT_TIME"))
                            .toList(),
                    rightInputMillis < 0
                            ? rightInputMillis
                            : (long) (rightInputMillis * changeFactor),
                    1);
        }

        Hint withoutOptions() {
            return new Hint(millis, List.of(), rightInputMillis, changeFactor);
        }

        @Override
        public String toString() {
            return "/*+ STATE_TTL('%dms'%s%s) */"
                    .formatted(
                            millis,
                            options.stream().map(", "::concat).collect(Collectors.joining()),
                            rightInputMillis < 0 ? "" : ", 'r' = '" + rightInputMillis + "ms'");
        }
    }

    public boolean hasTrait(Trait trait) {
        return traits.contains(trait);
    }

    public boolean readsTable(SourceTable table) {
        return toString().contains(" " + table.getSqlName());
    }

    public boolean isBatched() {
        return settings.containsKey(MINI_BATCH);
    }

    /** Returns a copy with changed retentions, which can restore a savepoint of this query. */
    public Query withChangedRetentions() {
        return withHintsAndSettings(
                hints.stream()
                        .map(hint -> hint.withChangedRetention(hasTrait(Trait.CHANGES_CLOCK)))
                        .toList(),
                Map.of());
    }

    /** Returns a copy that runs on Flink's own operators and state TTL. */
    public Query withBaselineTtl() {
        return withHintsAndSettings(
                hints.stream().map(Hint::withoutOptions).toList(),
                Map.of("scoped-ttl.runtime.enabled", "false"));
    }

    public Query withoutTtl() {
        return withHintsAndSettings(List.of(), Map.of(JOB_TTL, "0"));
    }

    /** Returns {@code text} with each placeholder replaced by its hint. */
    public String substituteHints(String text) {
        return Pattern.compile("<(\\d+)>")
                .matcher(text)
                .replaceAll(match ->
                        hints.isEmpty()
                                ? ""
                                : hints.get(Integer.parseInt(match.group(1))).toString());
    }

    private Query withHintsAndSettings(List<Hint> newHints, Map<String, String> extraSettings) {
        Map<String, String> mergedSettings = new TreeMap<>(settings);
        mergedSettings.putAll(extraSettings);
        return new Query(
                views,
                sink,
                insert,
                newHints,
                mergedSettings,
                baseTtlMillis,
                watermarkDelayMillis,
                traits);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        settings.forEach((key, value) -> text.append("SET '%s' = '%s';\n".formatted(key, value)));
        for (View view : views) {
            String hint = view.hintIndex < 0 ? "" : " <" + view.hintIndex + ">";
            text.append("%s%s %s AS %s;\n".formatted(view.kind, hint, view.name, view.select));
        }
        return substituteHints(
                text
                        + sink
                        + ";\n"
                        + insert
                        + (hasTrait(Trait.KEEPS_FIRST_ON_CONFLICT) ? KEEP_FIRST_CLAUSE : "")
                        + ";");
    }
}
