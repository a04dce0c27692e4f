// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.BranchingSinkConnector;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that keep-alives refresh the state of table aggregates and sink materializers. */
@Timeout(120)
class KeepAliveRefreshIT {
    @ParameterizedTest
    @EnumSource
    void refreshesKeyOfTableAggregate(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(tables -> {
                tables.createTemporaryView(
                        "totals",
                        tables.sqlQuery("SELECT k, MAX(v) v FROM ev GROUP BY k")
                                .groupBy($("v"))
                                .flatAggregate(
                                        call(UserAggregates.TableSum.class, $("v")).as("total"))
                                .select($("v"), $("total")));
                return tables.sqlQuery("SELECT /*+ STATE_TTL('1h') */ * FROM totals");
            });
            StepInterpreter steps = new StepInterpreter(job);

            steps.executeLine("6 times: wait 25m; ev +I #,a,9");
            steps.executeLine("wait 59m; ev +I 7,b,9; table 9,18");
            steps.executeLine("wait 90m; ev +I 8,c,9; table 9,18 | 9,9");
        }
    }

    /** The query drops the upsert key, so the materializer appends each row to the key's list. */
    @ParameterizedTest
    @EnumSource
    void repeatsLastRowOfMaterializerAndKeepsEarlierRows(BackendType backend) throws Exception {
        BranchingSinkConnector connector = new BranchingSinkConnector();
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(tables -> {
                connector.createTables(tables);
                tables.executeSql(
                        "CREATE TEMPORARY TABLE latest (k STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'branching')");
                tables.createStatementSet()
                        .addInsertSql(
                                "INSERT INTO latest /*+ STATE_TTL('1h') */ SELECT k, v FROM ups ON CONFLICT DO DEDUPLICATE")
                        .attachAsDataStream();
                return tables.sqlQuery("SELECT k FROM dim");
            });
            StepInterpreter steps = new StepInterpreter(job);

            steps.executeLine("ups +U 1,a,5 2,a,7");
            steps.executeLine("2 times: wait 50m; ups +U 1,a,5 2,a,7");
            steps.executeLine("wait 59m; ups -D 2,a,7; wait 0s");

            assertThat(connector.getChanges("latest"))
                    .containsExactly("+I 5", "+U 7", "+U 7", "+U 7", "+U 5");
        }
    }
}
