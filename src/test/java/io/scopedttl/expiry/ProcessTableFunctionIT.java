// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.ArgumentTrait;
import org.apache.flink.table.annotation.StateHint;
import org.apache.flink.table.api.dataview.ListView;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.ProcessTableFunction;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that the states of a process table function that take the hint expire together. */
@Timeout(120)
class ProcessTableFunctionIT {
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String QUERY = "SELECT %s * FROM history(TABLE ev PARTITION BY k)";

    @TempDir Path directory;

    /** Emits a key's first id, and the sizes of its list, its map and its map with a TTL. */
    public static class HistoryFunction extends ProcessTableFunction<String> {
        /** A value that is written only once. */
        public static class FirstRow {
            public Integer id;
        }

        public void eval(
                @StateHint FirstRow first,
                @StateHint ListView<Integer> list,
                @StateHint MapView<Integer, Integer> map,
                @StateHint(ttl = "1 h") MapView<Integer, Integer> declared,
                @ArgumentHint(ArgumentTrait.SET_SEMANTIC_TABLE) Row input)
                throws Exception {
            int id = input.getFieldAs("id");
            first.id = first.id == null ? id : first.id;
            list.add(id);
            map.put(id, id);
            declared.put(id, id);
            collect(
                    "%d/%d/%d/%d"
                            .formatted(
                                    first.id,
                                    countElements(list.get()),
                                    countElements(map.keys()),
                                    countElements(declared.keys())));
        }

        private static long countElements(Iterable<?> elements) {
            return StreamSupport.stream(elements.spliterator(), false).count();
        }
    }

    /** Emits the number of rows and of fired timers of a key. */
    public static class TimerFunction extends ProcessTableFunction<String> {
        public void eval(
                Context context,
                @StateHint MapView<Integer, Integer> rows,
                @StateHint ListView<Integer> timers,
                @ArgumentHint({ArgumentTrait.SET_SEMANTIC_TABLE, ArgumentTrait.REQUIRE_ON_TIME})
                        Row input)
                throws Exception {
            rows.put(input.getFieldAs("id"), 0);
            collect(
                    HistoryFunction.countElements(rows.keys())
                            + "/"
                            + HistoryFunction.countElements(timers.get()));
            TimeContext<Long> time = context.timeContext(Long.class);
            time.registerOnTime(time.time() + 1);
        }

        public void onTimer(MapView<Integer, Integer> rows, ListView<Integer> timers)
                throws Exception {
            timers.add(0);
        }
    }

    private static StepInterpreter startQuery(ClockedJob job, String query) throws Exception {
        return new StepInterpreter(
                job.startQuery(tables -> {
                    tables.createTemporarySystemFunction("history", HistoryFunction.class);
                    tables.createTemporarySystemFunction("timed", TimerFunction.class);
                    return tables.sqlQuery(query);
                }));
    }

    @ParameterizedTest
    @EnumSource
    void expiresKeyWholeAndDeclaredStateByEntry(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            startQuery(job, QUERY.formatted(HINT))
                    .executeLine(
                            "ev +I 1,a,0; wait 59m; ev +I 2,a,0; wait 59m; ev +I 3,a,0; wait 90m; ev +I 4,a,0;"
                                    + " table a,1/1/1/1 | a,1/2/2/2 | a,1/3/3/2 | a,4/1/1/1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void refreshesWholeKeyWhenTimerWrites(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            startQuery(
                            job,
                            "SELECT "
                                    + HINT
                                    + " EXPR$0 FROM timed(input => TABLE ev PARTITION BY k, on_time => DESCRIPTOR(ts))")
                    .executeLine(
                            "at 1s; ev +I 1,a,0; wait 59m; watermark 2s; wait 59m; at 3s; ev +I 2,a,0; table 1/0 | 2/1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void retainsRowsThatWaitForWatermark(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            startQuery(
                            job,
                            "SELECT "
                                    + HINT
                                    + " * FROM history(TABLE ev PARTITION BY k ORDER BY ts)")
                    .executeLine(
                            "at 2s; ev +I 2,a,0; at 1s; ev +I 1,a,0; wait 9h; watermark 3s; table a,1/1/1/1 | a,1/2/2/2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresFromAndOnStockFlink(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).setOption(TableEnvironments.JOB_TTL, "1h")) {
            startQuery(job.withPlugin(false), QUERY.formatted(""))
                    .executeLine("ev +I 1,a,0; wait 50m; ev +I 2,a,0");
            job.stopWithSavepoint(directory).withPlugin(true);
            startQuery(job, QUERY.formatted(HINT)).executeLine("wait 59m; ev +I 3,a,0");
            job.stopWithSavepoint(directory);
            startQuery(job, QUERY.formatted("/*+ STATE_TTL('0') */")).executeLine("wait 1m");
            job.stopWithSavepoint(directory).withPlugin(false);
            startQuery(job, QUERY.formatted(""))
                    .executeLine(
                            "wait 30m; ev +I 4,a,0; table a,1/1/1/1 | a,1/2/2/2 | a,1/3/3/2 | a,1/4/4/2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void freesStateOfIdleJob(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.setOption("execution.checkpointing.dir", directory.toUri().toString())
                    .setOption("execution.checkpointing.incremental", "true");
            startQuery(job, QUERY.formatted(HINT));
            for (int id = 1; id <= 20_000; id++) {
                job.insertRow("ev", id, UUID.randomUUID().toString(), id);
            }
            long peakBytes = job.getStateSizeBytes();

            job.advanceClock(Duration.ofMinutes(90)).awaitStateSizeBelow(0.05 * peakBytes);
        }
    }
}
