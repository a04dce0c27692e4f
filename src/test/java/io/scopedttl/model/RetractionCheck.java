// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.RetractionInput;
import io.scopedttl.model.job.RetractionQuery;
import io.scopedttl.model.job.RetractionQueryGenerator;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.model.run.OperatorPlan;
import io.scopedttl.model.run.RetractionDriver;
import io.scopedttl.support.MiniClusters;
import io.scopedttl.support.TableEnvironments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * Compares the table of a job with RETRACT_ON_EXPIRY, at each watermark, with the result of stock
 * Flink's batch mode over the rows of the last TTL.
 */
public final class RetractionCheck {
    private static final int INPUTS_PER_QUERY = 10;
    private static final long IDLE_MILLIS = 20_000;

    /** A description of each incorrect job. */
    final List<String> faults = new ArrayList<>();

    private int jobCount;
    private int skippedQueryCount;

    /** Checks {@code queryCount} queries that stock Flink can plan, from {@code firstSeed} on. */
    RetractionCheck(long firstSeed, int queryCount) {
        for (long seed = firstSeed; seed - firstSeed - skippedQueryCount < queryCount; seed++) {
            RetractionQuery query = RetractionQueryGenerator.generateQuery(seed);
            try {
                checkQuery(query, seed);
            } catch (Exception | AssertionError failure) {
                addFault(
                        seed,
                        query,
                        ExceptionUtils.getStackTrace(ExceptionUtils.getRootCause(failure)));
            }
        }
    }

    /** The arguments are the first seed and the number of queries. */
    public static void main(String[] args) {
        RetractionCheck check =
                new RetractionCheck(Long.parseLong(args[0]), Integer.parseInt(args[1]));
        System.out.println(check);
        System.exit(check.faults.isEmpty() ? 0 : 1);
    }

    private void addFault(long seed, RetractionQuery query, String description) {
        faults.add("seed " + seed + ": " + description + "\n" + query + "\n");
    }

    private void checkQuery(RetractionQuery query, long seed) throws Exception {
        OperatorPlan plan;
        try {
            plan = OperatorPlan.of(query.streaming());
        } catch (TableException failure) {
            if (canPlan(query.createUnhintedQuery())) {
                throw failure;
            }
            skippedQueryCount++;
            return;
        }
        List<RetractionInput> inputs =
                LongStream.range(0, INPUTS_PER_QUERY)
                        .mapToObj(index ->
                                RetractionInput.generateInput(
                                        query, seed * INPUTS_PER_QUERY + index))
                        .toList();
        Optional<List<List<String>>> batchResults = runBatchJob(query, inputs);
        if (batchResults.isEmpty()) {
            skippedQueryCount++;
            return;
        }
        Iterator<List<String>> expectedTables = batchResults.get().iterator();
        for (RetractionInput input : inputs) {
            jobCount++;
            checkJob(query, plan, input, expectedTables)
                    .ifPresent(fault -> addFault(seed, query, fault));
        }
    }

    private static boolean canPlan(Query query) {
        try {
            OperatorPlan.of(query);
            return true;
        } catch (TableException failure) {
            return false;
        }
    }

    @Override
    public String toString() {
        return "%s%d jobs, %d faults; %d queries skipped, as stock Flink cannot plan them"
                .formatted(String.join("", faults), jobCount, faults.size(), skippedQueryCount);
    }

    private static Optional<String> checkJob(
            RetractionQuery query,
            OperatorPlan plan,
            RetractionInput input,
            Iterator<List<String>> expectedTables)
            throws Exception {
        List<String> faults = new ArrayList<>();
        try (RetractionDriver driver = new RetractionDriver(query, plan, input.usesRocksDb())) {
            for (RetractionInput.Tick tick : input.ticks()) {
                List<String> table = materializeChanges(driver.runTick(tick), query.isUpsert());
                List<String> expected = expectedTables.next();
                if (!table.equals(expected)) {
                    faults.add(
                            "expected %s, but was %s at %d ms"
                                    .formatted(expected, table, tick.timeMillis()));
                }
            }
            Map<OperatorNode, Integer> entryCounts =
                    driver.countEntriesAt(input.ticks().getLast().timeMillis() + IDLE_MILLIS);
            // RocksDB removes the expired keys of a normalizer in real time, for which ModelIT
            // waits.
            entryCounts
                    .keySet()
                    .removeIf(node ->
                            input.usesRocksDb() && node.getName().equals("ChangelogNormalize"));
            if (!entryCounts.isEmpty() && !query.hasUnboundedState()) {
                faults.add("the idle job has state: " + entryCounts);
            }
        }
        return faults.stream().findFirst();
    }

    private static List<String> materializeChanges(List<RowData> changes, boolean isUpsert) {
        List<String> table = new ArrayList<>();
        for (RowData change : changes) {
            String row =
                    IntStream.range(0, 3)
                            .mapToObj(column ->
                                    change.isNullAt(column) ? null : change.getLong(column))
                            .toList()
                            .toString();
            if (isUpsert) {
                table.removeIf(stored -> stored.startsWith("[" + change.getLong(0) + ","));
            }
            if (RowDataUtil.isAccumulateMsg(change)) {
                table.add(row);
            } else if (!isUpsert && !table.remove(row)) {
                table.add("a retraction of " + row + ", which was not sent");
            }
        }
        return table.stream().sorted().toList();
    }

    /**
     * Returns the sorted result for each tick of each input, or empty if Flink's batch planner
     * fails.
     */
    private static Optional<List<List<String>>> runBatchJob(
            RetractionQuery query, List<RetractionInput> inputs) throws Exception {
        List<RetractionInput.Tick> ticks =
                inputs.stream().flatMap(input -> input.ticks().stream()).toList();
        StreamExecutionEnvironment env =
                new LocalStreamEnvironment(
                        Configuration.fromMap(
                                Map.of(
                                        "parallelism.default",
                                        "1",
                                        "rest.bind-address",
                                        MiniClusters.LOOPBACK_ADDRESS,
                                        "jobmanager.bind-host",
                                        MiniClusters.LOOPBACK_ADDRESS,
                                        "execution.runtime-mode",
                                        "BATCH",
                                        "taskmanager.memory.managed.size",
                                        "512mb")));
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(
                        env,
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withClassLoader(TableEnvironments.BASELINE_CLASS_LOADER)
                                .build());
        for (String name : ticks.getFirst().liveRows().keySet()) {
            List<Row> rows = new ArrayList<>();
            for (int index = 0; index < ticks.size(); index++) {
                for (Row row : ticks.get(index).liveRows().get(name)) {
                    rows.add(Row.join(Row.of((long) index), row));
                }
            }
            tables.createTemporaryView(
                    name,
                    env.fromData(
                            rows,
                            Types.ROW_NAMED(
                                    new String[] {"w", "id", "k", "v", "t", "arrival"},
                                    Types.LONG,
                                    Types.LONG,
                                    Types.LONG,
                                    Types.LONG,
                                    Types.LONG,
                                    Types.LONG)));
        }
        List<List<String>> results =
                ticks.stream().<List<String>>map(tick -> new ArrayList<>()).toList();
        Table table = tables.sqlQuery(query.batchSelect());
        try {
            table.explain();
        } catch (RuntimeException failure) {
            return Optional.empty();
        }
        try (CloseableIterator<Row> rows = table.execute().collect()) {
            rows.forEachRemaining(row ->
                    results.get(Math.toIntExact(row.<Long>getFieldAs(0)))
                            .add(
                                    Arrays.asList(row.getField(1), row.getField(2), row.getField(3))
                                            .toString()));
        }
        results.forEach(Collections::sort);
        return Optional.of(results);
    }
}
