// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests results of RETRACT_ON_EXPIRY that a sink applies by its primary key k. */
@Timeout(120)
class RetractOnExpiryUpsertsIT {
    private static final String SELECT =
            "SELECT /*+ STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY) */ ";

    @AutoClose private final ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime();
    private final StepInterpreter interpreter = new StepInterpreter(job);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deletesRowsThatLeaveRanksAndNoOthers(boolean isBatched) throws Exception {
        job.withMiniBatch(1000)
                .setOption("table.exec.mini-batch.enabled", String.valueOf(isBatched));
        startUpserts(
                SELECT
                        + "k, rn FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY s DESC) rn FROM (SELECT k, SUM(v) s FROM ev GROUP BY k)) WHERE rn <= 2");

        interpreter.executeLine("at 0h; ev +I 1,a,5; at 30m; ev +I 2,b,3; table a,1 | b,2");
        interpreter.executeLine("ev +I 3,c,9; table c,1 | a,2");
        interpreter.executeLine("at 0h; ev +I 4,a,9; table a,1 | c,2");
        interpreter.executeLine("watermark 2h; table");
    }

    @Test
    void deletesRowThatLeavesOffsetRankOfExemptInput() throws Exception {
        startUpserts(
                SELECT.replace(")", ", 'e' = '0')")
                        + "k, s FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY s DESC) rn FROM (SELECT k, SUM(v) s FROM ev e GROUP BY k)) WHERE rn = 2");

        interpreter.executeLine("at 0h; ev +I 1,a,5 2,b,3; table b,3; ev +I 3,c,9; table a,5");
    }

    /** The aggregate's mini-batch ends by its size, and the join's does not. */
    @Test
    void deletesJoinedRowThatIsUpsertedAndDeletedInOneMiniBatch() throws Exception {
        job.withMiniBatch(10).setOption("table.optimizer.agg-phase-strategy", "ONE_PHASE");
        startUpserts(
                SELECT
                        + "a.k, n FROM (SELECT k, COUNT(*) n FROM cdc GROUP BY k) a JOIN (SELECT DISTINCT k FROM dim) d ON a.k = d.k");

        interpreter.executeLine("at 0h; dim +I 1,a,0 2,b,0; cdc +I 1,a,0 2,b,0; table a,1 | b,1");
        interpreter.executeLine("cdc +I 3,a,0");
        interpreter.executeLine("12 times: cdc +I 4,c,#");
        interpreter.executeLine("cdc -D 1,a,0 3,a,0; table b,1");
    }

    /** Makes the column k of each table NOT NULL, as a primary key must be. */
    private void startUpserts(String query) throws Exception {
        Schema schema = Schema.newBuilder().primaryKey("k").build();
        job.startQuery(tables ->
                tables.fromChangelogStream(
                        tables.toChangelogStream(
                                tables.sqlQuery(
                                        query.replaceAll(
                                                "FROM (ev|cdc|dim)",
                                                "FROM (SELECT COALESCE(k, '') k, v FROM $1)")),
                                schema,
                                ChangelogMode.upsert()),
                        schema,
                        ChangelogMode.upsert()));
    }
}
