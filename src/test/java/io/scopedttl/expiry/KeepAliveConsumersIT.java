// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.BranchingSinkConnector;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.ArgumentTrait;
import org.apache.flink.table.annotation.StateHint;
import org.apache.flink.table.functions.ProcessTableFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Verifies keep-alives at user functions, OVER windows and the materializer of ON CONFLICT. */
@Timeout(120)
class KeepAliveConsumersIT {
    private static final String SELECT = "SELECT /*+ STATE_TTL('1h') */ ";
    private static final String PEAKS = "(SELECT id, k, MAX(v) v FROM ev GROUP BY id, k)";
    private static final String TOP_1 =
            "(SELECT id, k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id, k ORDER BY v DESC) n FROM ev) WHERE n = 1)";

    /** Returns its argument, and counts its calls as a side effect. */
    public static class EchoFunction extends ScalarFunction {
        static final AtomicInteger CALL_COUNT = new AtomicInteger();

        public Integer eval(Integer value) {
            CALL_COUNT.incrementAndGet();
            return value;
        }

        @Override
        public boolean isDeterministic() {
            return false;
        }
    }

    /** Emits the number of changes that a key has received. */
    public static class ChangeCountFunction extends ProcessTableFunction<Integer> {
        /** The state of a key. */
        public static class Changes {
            public int count;
        }

        public void eval(
                @StateHint Changes changes,
                @ArgumentHint({ArgumentTrait.SET_SEMANTIC_TABLE, ArgumentTrait.SUPPORT_UPDATES})
                        Row input) {
            collect(++changes.count);
        }
    }

    private static StepInterpreter startQuery(ClockedJob job, String query) throws Exception {
        return new StepInterpreter(
                job.startQuery(tables -> {
                    tables.createTemporarySystemFunction("echo", EchoFunction.class);
                    tables.createTemporarySystemFunction(
                            "count_changes", ChangeCountFunction.class);
                    return tables.sqlQuery(query);
                }));
    }

    @Test
    void changesNoOrderBehindNonDeterministicFunction() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps =
                    startQuery(job, SELECT + "LISTAGG(k, ''), SUM(echo(v)) FROM " + PEAKS);
            steps.executeLine("ev +I 1,a,9; table a,9; ev +I 2,b,9");
            steps.executeLine("3 times: wait 59m; ev +I 2,b,1 1,a,1");
            steps.executeLine("ev +I 3,c,1; table abc,19");
            steps.executeLine("wait 90m; ev +I 4,d,1; table abc,19 | d,1");
        }
    }

    @Test
    void callsNonDeterministicFunctionOnlyWhereStockFlinkWould() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps = startQuery(job, SELECT + "SUM(echo(v)) FROM " + TOP_1);
            EchoFunction.CALL_COUNT.set(0);
            steps.executeLine("3 times: ev +I 1,a,9; wait 25m");
            assertThat(EchoFunction.CALL_COUNT).hasValue(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void keepsKeyOfProcessTableFunctionWithoutCallingIt(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            StepInterpreter steps =
                    startQuery(job, SELECT + "* FROM count_changes(" + TOP_1 + " PARTITION BY k)");
            steps.executeLine("3 times: ev +I 1,a,9; wait 59m");
            steps.executeLine("ev +I 2,a,9; table a,1 | a,2");
            steps.executeLine("wait 90m; ev +I 3,a,9; table a,1 | a,2 | a,1");
        }
    }

    /** Only the function's own output can refresh the operators downstream of it. */
    @Test
    void repeatsRowToProcessTableFunctionWhereStockFlinkWould() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps =
                    startQuery(
                            job,
                            SELECT + "COUNT(*) FROM count_changes(" + PEAKS + " PARTITION BY k)");
            steps.executeLine("ev +I 1,a,9; wait 59m; ev +I 1,a,1; table 3");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {PEAKS, TOP_1})
    void keepsFirstRowOfConflictingSinkKey(String producer) throws Exception {
        BranchingSinkConnector connector = new BranchingSinkConnector();
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            job.startQuery(tables -> {
                connector.createTables(tables);
                tables.executeSql(
                        "CREATE TEMPORARY TABLE best (k STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'branching')");
                tables.createStatementSet()
                        .addInsertSql(
                                "INSERT INTO best /*+ STATE_TTL('1h') */ SELECT k, v FROM "
                                        + producer
                                        + " ON CONFLICT DO NOTHING")
                        .attachAsDataStream();
                return tables.sqlQuery("SELECT k FROM dim");
            });
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("3 times: ev +I 1,a,9; watermark #s; wait 59m");
            steps.executeLine("ev +I 2,a,5; watermark 4s");
            assertThat(connector.getChanges("best")).containsExactly("+I 9");
            steps.executeLine("wait 90m; ev +I 3,a,7; watermark 5s");
            assertThat(connector.getChanges("best")).containsExactly("+I 9", "+I 7");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, RANGE", "ROCKSDB, RANGE", "HEAP, ROWS", "ROCKSDB, ROWS"})
    void keepsAllResultsOfBusyOverPartitionDownstream(BackendType backend, String frame)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            StepInterpreter steps =
                    startQuery(
                            job,
                            SELECT
                                    + "total, COUNT(*) FROM (SELECT SUM(v) OVER (PARTITION BY k ORDER BY v "
                                    + frame
                                    + " UNBOUNDED PRECEDING) total FROM "
                                    + TOP_1
                                    + ") GROUP BY total");
            steps.executeLine("ev +I 1,a,5 2,a,7");
            steps.executeLine("3 times: wait 59m; ev +I 2,a,0");
            steps.executeLine("ev +I 3,b,5 4,c,12; table 5,2 | 12,2");
            steps.executeLine("wait 90m; ev +I 5,d,5; table 5,2 | 12,2 | 5,1");
        }
    }

    @Test
    void keepsOrderOfTiedRowsInOverWindowAndRepeatsThemToSink() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps =
                    startQuery(
                            job,
                            SELECT
                                    + "id, SUM(v) OVER (PARTITION BY k ORDER BY v ROWS UNBOUNDED PRECEDING) FROM "
                                    + PEAKS);
            steps.executeLine(
                    "ev +I 1,a,1 2,a,5 3,a,5; wait 25m; ev +I 2,a,0; table 1,1 | 2,6 | 3,11");
            assertThat(job.collectChanges())
                    .endsWith("+I[3, 11]", "-U[2, 6]", "+U[2, 6]", "-U[3, 11]", "+U[3, 11]");
        }
    }

    /** The window's cleanup timers use the wall clock, which the test cannot control. */
    @Test
    void postponesCleanupTimerOfOverWindow() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps =
                    startQuery(
                            job,
                            "SELECT /*+ STATE_TTL('3s') */ id, SUM(v) OVER (PARTITION BY k ORDER BY v) FROM "
                                    + TOP_1);
            long endNanos = System.nanoTime() + Duration.ofSeconds(4).toNanos();
            while (System.nanoTime() < endNanos) {
                job.insertRow("ev", 1, "a", 5).advanceClock(Duration.ofMillis(150));
                Thread.sleep(100);
            }
            steps.executeLine("ev +I 2,a,7; table 1,5 | 2,12");
        }
    }
}
