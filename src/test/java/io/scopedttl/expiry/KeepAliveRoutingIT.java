// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.BranchingSinkConnector;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Verifies that a sink receives each keep-alive as a valid update, and never as a new row. */
@Timeout(120)
class KeepAliveRoutingIT {
    private static final String PEAKS =
            "(SELECT /*+ STATE_TTL('1h') */ k, MAX(v) v FROM ev GROUP BY k)";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt) n FROM dim) WHERE n = 1)",
                "(SELECT * FROM dim LIMIT 5)"
            })
    void retractsRepeatedRowOfJoinWithAppendOnlyOperator(String appendOnlyInput) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ p.v, d.v FROM %s p JOIN %s d ON p.k = d.k"
                            .formatted(PEAKS, appendOnlyInput));
            new StepInterpreter(job)
                    .executeLine("dim +I 1,a,5; ev +I 1,a,9; wait 25m; ev +I 2,a,1");

            assertThat(job.collectChanges()).containsExactly("+I[9, 5]", "-U[9, 5]", "+U[9, 5]");
        }
    }

    @Test
    void retractsRepeatedRowOfTemporalJoinWithUpsertTable() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            job.startQuery(
                    """
                    SELECT /*+ STATE_TTL('1h') */ p.v, d.v FROM %s p JOIN (
                      SELECT e.k, u.v FROM dim e JOIN ups FOR SYSTEM_TIME AS OF e.ts u ON e.id = u.id
                    ) d ON p.k = d.k\
                    """
                            .formatted(PEAKS));
            new StepInterpreter(job)
                    .executeLine(
                            "ups +U 1,a,5; dim +I 1,a,0; watermark 1s; ev +I 1,a,9; wait 25m; ev +I 2,a,1");

            assertThat(job.collectChanges()).containsExactly("+I[9, 5]", "-U[9, 5]", "+U[9, 5]");
        }
    }

    @ParameterizedTest
    @CsvSource({"pipeline.object-reuse, true", "pipeline.operator-chaining.enabled, false"})
    void sendsNoRefreshRecordToAnyOperatorOfConnector(String option, String value)
            throws Exception {
        BranchingSinkConnector connector = new BranchingSinkConnector();
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).setOption(option, value)) {
            job.startQuery(tables -> {
                connector.createTables(tables, "peaks", "totals");
                tables.createTemporaryView("shared", tables.sqlQuery(PEAKS));
                tables.createStatementSet()
                        .addInsertSql("INSERT INTO peaks SELECT * FROM shared")
                        .addInsertSql(
                                "INSERT INTO totals SELECT /*+ STATE_TTL('1h') */ MAX(k), SUM(v) FROM shared")
                        .attachAsDataStream();
                return tables.sqlQuery("SELECT k FROM dim");
            });
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("ev +I 1,a,9");
            steps.executeLine("2 times: wait 50m; ev +I 2,a,1");
            steps.executeLine("ev +I 3,b,1; wait 0s");

            assertThat(connector.getChanges("peaks"))
                    .containsExactly("+I 9", "-U 9", "+U 9", "-U 9", "+U 9", "+I 1");
            assertThat(connector.getChanges("totals")).endsWith("-U 9", "+U 10");
        }
    }
}
