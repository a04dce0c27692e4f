// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies late retractions and waiting rows in aggregates, OVER windows and deduplications. */
class AggregateExpiryIT {
    @TempDir Path savepoints;

    @TestFactory
    List<DynamicTest> handlesLateRetractionsInEachPhase() {
        List<DynamicTest> tests =
                new ArrayList<>(Scenario.createTests("aggregate-retractions", savepoints));
        for (Scenario scenario : Scenario.loadScenarios("aggregate-retractions")) {
            tests.add(createMiniBatchTest(scenario, "ONE_PHASE", BackendType.HEAP));
            tests.add(createMiniBatchTest(scenario, "TWO_PHASE", BackendType.HEAP));
            tests.add(createMiniBatchTest(scenario, "TWO_PHASE", BackendType.ROCKSDB));
        }
        return tests;
    }

    private DynamicTest createMiniBatchTest(
            Scenario scenario, String phaseStrategy, BackendType backend) {
        return dynamicTest(
                scenario + ", " + phaseStrategy + ", " + backend,
                () ->
                        scenario.executeRunsFrom(
                                0,
                                scenario.createJob(backend)
                                        .withMiniBatch(1000)
                                        .setOption(
                                                "table.optimizer.agg-phase-strategy",
                                                phaseStrategy),
                                savepoints));
    }

    @TestFactory
    List<DynamicTest> expiresBucketsWithTheirGroup() {
        List<DynamicTest> tests = new ArrayList<>();
        for (Scenario scenario : Scenario.loadScenarios("split-distinct")) {
            for (SplitMode mode : SplitMode.values()) {
                tests.add(
                        dynamicTest(
                                scenario + ", " + mode,
                                () ->
                                        scenario.executeRunsFrom(
                                                0, mode.configureJob(scenario), savepoints)));
            }
        }
        return tests;
    }

    @Test
    void keepsIdleBucketsAcrossARescale() throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT id) > 0, COUNT(DISTINCT v) > 0, SUM(v), MAX(v) FROM cdc GROUP BY k";
        try (ClockedJob job =
                SplitMode.NO_MINI_BATCH.configureJob(new Scenario("rescale", query))) {
            new StepInterpreter(job.startQuery(query))
                    .executeLine("cdc +I 1,a,10 2,a,20 3,a,30 4,a,40; wait 50m; cdc +I 9,a,1");
            job.stopWithSavepoint(savepoints);
            StepInterpreter steps =
                    new StepInterpreter(
                            job.setOption("parallelism.default", "2").startQuery(query));
            steps.executeLine("2 times: wait 50m; cdc +I 9,a,1");
            steps.executeLine("cdc -D 1,a,10 2,a,20 3,a,30 4,a,40; table a,true,true,3,1");
        }
    }

    /** The forms of a split aggregate's first phase with state. */
    private enum SplitMode {
        NO_MINI_BATCH,
        GLOBAL,
        INCREMENTAL;

        ClockedJob configureJob(Scenario scenario) {
            ClockedJob job =
                    scenario.createJob(this == GLOBAL ? BackendType.ROCKSDB : BackendType.HEAP)
                            .setOption("parallelism.default", "3")
                            .setOption("table.optimizer.distinct-agg.split.enabled", "true")
                            .setOption(
                                    "table.optimizer.incremental-agg-enabled",
                                    String.valueOf(this == INCREMENTAL));
            return this == NO_MINI_BATCH ? job : job.withMiniBatch(1000);
        }
    }

    @TestFactory
    List<DynamicTest> keepsTheOrderOfUpdatesAfterAUnion() {
        return Scenario.createTests("union-order", savepoints);
    }

    @TestFactory
    List<DynamicTest> countsFromTheTimeOfAWaitingRow() {
        return Scenario.createTests("waiting-rows", savepoints);
    }

    @TestFactory
    List<DynamicTest> expiresTheDistinctValuesOfAnOverWindow() {
        return Scenario.createTests("over-distinct", savepoints);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "SELECT id, v FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) rn FROM ev) WHERE rn = 1",
                "SELECT /*+ STATE_TTL('1h') */ id, SUM(DISTINCT v) OVER (PARTITION BY k ORDER BY ts) FROM ev"
            })
    void keepsARowThatWaitsLongerThanTheRetention(String query) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime().startQuery(query)) {
            new StepInterpreter(job)
                    .executeLine(
                            "watermark 0s; at 1s; ev +I 1,a,7; wait 5h; watermark 1m; table 1,7");
        }
    }

    @Test
    void dropsTheRetractionOfAnExpiredKeyInATableAggregate() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startQuery(tables -> {
                tables.createTemporaryView(
                        "totals",
                        tables.from("cdc")
                                .groupBy($("k"))
                                .flatAggregate(
                                        call(UserAggregates.TableSum.class, $("v")).as("total"))
                                .select($("k"), $("total")));
                return tables.sqlQuery("SELECT /*+ STATE_TTL('1h') */ * FROM totals");
            });
            new StepInterpreter(job)
                    .executeLine(
                            "cdc +I 1,a,5 2,b,5 3,b,1; wait 59m; cdc -D 2,b,5; wait 31m; cdc -U 1,a,5; cdc +U 1,a,6");

            assertThat(job.collectTable()).containsExactly("a, 5", "a, 6", "b, 1");
        }
    }
}
