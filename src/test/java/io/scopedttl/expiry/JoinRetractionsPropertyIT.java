// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs joins on seeded changelogs whose rows are retracted up to two retentions after they were
 * added. Each join key is an independent case.
 */
class JoinRetractionsPropertyIT {
    private static final int KEY_COUNT = 400;
    private static final int STEP_COUNT = 10;

    /** A row of a join with a TTL of one hour is live after two steps, and expired after three. */
    private static final Duration STEP = Duration.ofMinutes(24);

    private static final int MAX_RETRACTION_STEPS = 4;

    /** The ids of each input's rows are congruent to the input's index modulo this number. */
    private static final int INPUT_COUNT = 3;

    private static final String ONE_HOUR = "STATE_TTL('1h')";
    private static final String EVENT_TIME = "STATE_TTL('1h', EVENT_TIME)";
    private static final String MULTI_JOIN_OPTION = "table.optimizer.multi-join.enabled";

    /** Determines how Flink stores the rows of an input. */
    enum Layout {
        NO_UNIQUE_KEY,
        UNIQUE_KEY,
        ONE_ROW_PER_KEY
    }

    enum Mode {
        HEAP,
        ROCKSDB,
        MINI_BATCH,
        MULTI_JOIN
    }

    private record Change(RowKind kind, int inputIndex, int id, String key, int value) {}

    private record StoredRow(Change insertion, int step) {}

    static Stream<Arguments> getJoins() {
        String pairs = "SELECT %s COALESCE(a.k, b.k), a.id, a.v, b.id, b.v FROM a ";
        String exists = " EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v >= a.v)";
        String triples = "SELECT %s a.k, a.id, a.v, b.id, b.v, c.id, c.v FROM a ";
        String inner = pairs + "JOIN b ON a.k = b.k AND b.v >= a.v";
        String left = pairs + "LEFT JOIN b ON a.k = b.k AND b.v >= a.v";
        String right = pairs + "RIGHT JOIN b ON a.k = b.k";
        String full = pairs + "FULL JOIN b ON a.k = b.k";
        String semi = "SELECT %s k, id, v FROM a WHERE" + exists;
        String anti = "SELECT %s k, id, v FROM a WHERE NOT" + exists;
        String multiInner = triples + "JOIN b ON a.k = b.k JOIN c ON a.k = c.k";
        String multiLeft =
                triples + "LEFT JOIN b ON a.k = b.k AND b.v >= a.v LEFT JOIN c ON a.k = c.k";
        String refreshOnRead = "STATE_TTL('1h', REFRESH_ON_READ)";
        return Stream.of(
                arguments(inner, Layout.NO_UNIQUE_KEY, Mode.HEAP, ONE_HOUR),
                arguments(inner, Layout.UNIQUE_KEY, Mode.MINI_BATCH, EVENT_TIME),
                arguments(inner, Layout.ONE_ROW_PER_KEY, Mode.ROCKSDB, refreshOnRead),
                arguments(left, Layout.NO_UNIQUE_KEY, Mode.ROCKSDB, ONE_HOUR),
                arguments(left, Layout.UNIQUE_KEY, Mode.HEAP, refreshOnRead),
                arguments(right, Layout.UNIQUE_KEY, Mode.MINI_BATCH, ONE_HOUR),
                arguments(full, Layout.NO_UNIQUE_KEY, Mode.MINI_BATCH, ONE_HOUR),
                arguments(full, Layout.ONE_ROW_PER_KEY, Mode.MINI_BATCH, ONE_HOUR),
                arguments(full, Layout.UNIQUE_KEY, Mode.ROCKSDB, EVENT_TIME),
                arguments(semi, Layout.NO_UNIQUE_KEY, Mode.HEAP, ONE_HOUR),
                arguments(anti, Layout.NO_UNIQUE_KEY, Mode.HEAP, EVENT_TIME),
                arguments(multiInner, Layout.UNIQUE_KEY, Mode.MULTI_JOIN, ONE_HOUR),
                arguments(multiLeft, Layout.NO_UNIQUE_KEY, Mode.MULTI_JOIN, ONE_HOUR));
    }

    @ParameterizedTest
    @MethodSource("getJoins")
    void retractsOnlyEmittedRowsAndIsCorrectWhereStockFlinkIs(
            String query, Layout layout, Mode mode, String hint) throws Exception {
        List<List<Change>> steps = generateSteps(layout);
        String hintedQuery = query.formatted("/*+ " + hint + " */");
        String plainQuery = query.formatted("");

        List<Map<String, List<String>>> actual =
                runJob(createJob(mode).withEventTime(), hintedQuery, layout, mode, steps);
        List<Map<String, List<String>>> expected =
                runJob(createJob(mode).withPlugin(false), plainQuery, layout, mode, steps);
        List<Map<String, List<String>>> stock =
                runJob(
                        createJob(mode)
                                .withPlugin(false)
                                .setOption(TableEnvironments.JOB_TTL, "1h"),
                        plainQuery,
                        layout,
                        mode,
                        steps);

        assertThat(stock.getLast().values())
                .anyMatch(changes -> materializeTable(changes).isEmpty());
        for (int keyIndex = 0; keyIndex < KEY_COUNT; keyIndex++) {
            String key = "k" + keyIndex;
            String description = describeInput(steps, key) + " gives " + actual.getLast().get(key);
            boolean wasStockAlwaysCorrect = true;
            for (int index = 0; index < actual.size(); index++) {
                Optional<List<String>> table = getTable(actual.get(index), key);
                Optional<List<String>> expectedTable = getTable(expected.get(index), key);
                boolean isStockCorrect = getTable(stock.get(index), key).equals(expectedTable);
                wasStockAlwaysCorrect &= isStockCorrect;
                assertThat(table).as(description).isPresent();
                // Refreshed rows live longer than on stock Flink, and so have other results.
                if (!hint.contains("REFRESH_ON_READ")
                        && (hasEqualRows(keyIndex) ? wasStockAlwaysCorrect : isStockCorrect)) {
                    assertThat(table).as(description).isEqualTo(expectedTable);
                }
            }
        }
    }

    private static Optional<List<String>> getTable(
            Map<String, List<String>> changesByKey, String key) {
        return materializeTable(changesByKey.getOrDefault(key, List.of()));
    }

    /** With equal rows, a later error of stock Flink can cancel an earlier one. */
    private static boolean hasEqualRows(int keyIndex) {
        return keyIndex % 2 == 0;
    }

    private static ClockedJob createJob(Mode mode) {
        ClockedJob job =
                new ClockedJob(mode == Mode.ROCKSDB ? BackendType.ROCKSDB : BackendType.HEAP)
                        .setOption(MULTI_JOIN_OPTION, String.valueOf(mode == Mode.MULTI_JOIN));
        return mode == Mode.MINI_BATCH ? job.withMiniBatch(100_000) : job;
    }

    /** Returns the changes of each step. All changes of a step belong to one input. */
    private static List<List<Change>> generateSteps(Layout layout) {
        Random random = new Random(1);
        List<StoredRow> storedRows = new ArrayList<>();
        List<List<Change>> steps = new ArrayList<>();
        for (int index = 0; index < STEP_COUNT * INPUT_COUNT; index++) {
            int step = index / INPUT_COUNT;
            int inputIndex = index % INPUT_COUNT;
            List<Change> changes = new ArrayList<>();
            for (StoredRow row : List.copyOf(storedRows)) {
                Change old = row.insertion;
                if (old.inputIndex == inputIndex
                        && step - row.step <= MAX_RETRACTION_STEPS
                        && random.nextInt(4) == 0) {
                    storedRows.remove(row);
                    changes.add(new Change(RowKind.DELETE, inputIndex, old.id, old.key, old.value));
                }
            }
            for (int keyIndex = 0; keyIndex < KEY_COUNT; keyIndex++) {
                int ordinal = layout == Layout.ONE_ROW_PER_KEY ? 0 : random.nextInt(2);
                int id = (2 * keyIndex + ordinal) * INPUT_COUNT + inputIndex;
                int value = hasEqualRows(keyIndex) ? ordinal : random.nextInt(1_000_000);
                if (random.nextInt(4) == 0
                        && (layout == Layout.NO_UNIQUE_KEY
                                || storedRows.stream().noneMatch(row -> row.insertion.id == id))) {
                    changes.add(new Change(RowKind.INSERT, inputIndex, id, "k" + keyIndex, value));
                    storedRows.add(new StoredRow(changes.getLast(), step));
                }
            }
            steps.add(changes);
        }
        return steps;
    }

    /**
     * Returns the changes emitted so far by join key, after the deletions and after the insertions
     * of each step.
     */
    private static List<Map<String, List<String>>> runJob(
            ClockedJob job, String query, Layout layout, Mode mode, List<List<Change>> steps)
            throws Exception {
        List<Map<String, List<String>>> changesByStep = new ArrayList<>();
        try (job) {
            job.startQuery(tables -> {
                registerInputs(tables, layout);
                return tables.sqlQuery(query);
            });
            for (int index = 0; index < steps.size(); index++) {
                if (index % INPUT_COUNT == 0) {
                    job.advanceClock(STEP).setEventTime(STEP.multipliedBy(index / INPUT_COUNT));
                    if (query.contains("EVENT_TIME")) {
                        job.sendWatermark().drainAndAdvanceClock(Duration.ZERO);
                    }
                }
                for (RowKind kind : List.of(RowKind.DELETE, RowKind.INSERT)) {
                    steps.get(index).stream()
                            .filter(change -> change.kind == kind)
                            .forEach(change ->
                                    job.sendRow(kind, "cdc", change.id, change.key, change.value));
                    // A mini-batch must be able to cancel a deletion against an insertion.
                    if (kind == RowKind.INSERT || mode != Mode.MINI_BATCH) {
                        changesByStep.add(
                                job.collectChanges().stream()
                                        .collect(
                                                groupingBy(change ->
                                                        StringUtils.substringBetween(
                                                                change, "[", ","))));
                    }
                }
            }
            return changesByStep;
        }
    }

    /** Splits the table cdc into the inputs a, b and c, and declares their primary key. */
    private static void registerInputs(StreamTableEnvironment tables, Layout layout) {
        for (int inputIndex = 0; inputIndex < INPUT_COUNT; inputIndex++) {
            Table rows =
                    tables.from("cdc")
                            .dropColumns($("pt"))
                            .where($("id").mod(INPUT_COUNT).isEqual(inputIndex));
            Schema.Builder schema = Schema.newBuilder();
            if (layout != Layout.NO_UNIQUE_KEY) {
                schema.primaryKey(layout == Layout.UNIQUE_KEY ? "id" : "k");
            }
            if (rows.getResolvedSchema().getColumn("ts").isPresent()) {
                schema.watermark("ts", "SOURCE_WATERMARK()");
            }
            tables.createTemporaryView(
                    String.valueOf((char) ('a' + inputIndex)),
                    tables.fromChangelogStream(tables.toChangelogStream(rows), schema.build()));
        }
    }

    /** Returns the sorted rows, or empty if a change retracts a row that is not in the table. */
    private static Optional<List<String>> materializeTable(List<String> changes) {
        List<String> rows = new ArrayList<>();
        for (String change : changes) {
            if (change.startsWith("+")) {
                rows.add(change.substring(2));
            } else if (!rows.remove(change.substring(2))) {
                return Optional.empty();
            }
        }
        return Optional.of(rows.stream().sorted().toList());
    }

    private static String describeInput(List<List<Change>> steps, String key) {
        return IntStream.range(0, steps.size())
                .boxed()
                .flatMap(index ->
                        steps.get(index).stream()
                                .filter(change -> change.key.equals(key))
                                .map(change ->
                                        "step %d %s %c(%d,%d)"
                                                .formatted(
                                                        index / INPUT_COUNT,
                                                        change.kind.shortString(),
                                                        'a' + change.inputIndex,
                                                        change.id,
                                                        change.value)))
                .collect(joining("; "));
    }
}
