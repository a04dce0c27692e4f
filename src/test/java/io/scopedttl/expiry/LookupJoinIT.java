// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.CountingLookupConnector;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies the expiry and the keep-alives of a lookup join with state. */
class LookupJoinIT {
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String JOIN =
            "SELECT %s c.id, n.n FROM cdc c JOIN numbers FOR SYSTEM_TIME AS OF c.pt n ON c.v = n.id";

    @TempDir Path savepoints;

    private final CountingLookupConnector connector = new CountingLookupConnector();

    private void startQuery(ClockedJob job, String primaryKey, String query) throws Exception {
        job.startQuery(tables -> {
            tables.getConfig()
                    .set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
            connector.createTable(tables, "numbers", primaryKey);
            return tables.sqlQuery(query);
        });
    }

    @ParameterizedTest
    @CsvSource({"HEAP, ''", "ROCKSDB, ''", "HEAP, PRIMARY KEY NOT ENFORCED"})
    void retractsResultOnlyWithinRetention(BackendType backend, String primaryKey)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            startQuery(job, primaryKey, JOIN.formatted(HINT));
            new StepInterpreter(job)
                    .executeLine(
                            "cdc +I 1,a,7 2,a,20; wait 59m; cdc -D 1,a,7; wait 31m; cdc -D 2,a,20; table 2,2");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, ''", "ROCKSDB, ''", "HEAP, PRIMARY KEY NOT ENFORCED"})
    void forwardsKeepAliveWithoutLookup(BackendType backend, String primaryKey) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            startQuery(
                    job,
                    primaryKey,
                    "SELECT "
                            + HINT
                            + " u.id, n.n FROM (SELECT id, v, PROCTIME() pt FROM (SELECT id, MAX(v) v FROM cdc GROUP BY id)) u JOIN numbers FOR SYSTEM_TIME AS OF u.pt n ON u.v = n.id AND u.id <= n.n");
            StepInterpreter steps = new StepInterpreter(job);
            // The row that is found for the id 5 fails the join condition.
            steps.executeLine("cdc +I 1,a,7 5,a,50");
            steps.executeLine("5 times: wait 25m; cdc +I 1,a,# 5,a,#; table 1,1");

            assertThat(job.collectChanges()).hasSize(1 + 2 * 5);
            assertThat(connector.getLookupCount()).isEqualTo(2);
            steps.executeLine("cdc +I 1,a,8; table 1,3");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, ''", "ROCKSDB, PRIMARY KEY NOT ENFORCED"})
    void leftJoinRetractsOnlyNullPaddedResultsThatItHasEmitted(
            BackendType backend, String primaryKey) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            startQuery(
                    job,
                    primaryKey,
                    JOIN.replace("JOIN", "LEFT JOIN").formatted(HINT) + " AND c.id < 3");
            new StepInterpreter(job)
                    .executeLine(
                            "cdc +I 1,a,7 2,a,20 3,a,0; table 1,1 | 2,2 | 3,null; wait 59m; cdc -D 1,a,7; wait 59m; cdc -D 2,a,20 3,a,0; table 2,2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresFromAndOnStockFlink(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).setOption(TableEnvironments.JOB_TTL, "1h")) {
            StepInterpreter steps = new StepInterpreter(job);
            startQuery(job.withPlugin(false), "", JOIN.formatted(""));
            steps.executeLine("cdc +I 1,a,7 2,a,20");

            startQuery(
                    job.stopWithSavepoint(savepoints).withPlugin(true), "", JOIN.formatted(HINT));
            steps.executeLine(
                    "wait 59m; cdc -D 1,a,7; wait 31m; cdc -D 2,a,20; cdc +I 3,a,30 4,a,40");

            startQuery(job.stopWithSavepoint(savepoints).withPlugin(false), "", JOIN.formatted(""));
            steps.executeLine("cdc -D 3,a,30; cdc +I 5,a,50; table 2,2 | 4,4 | 5,5");

            startQuery(
                    job.stopWithSavepoint(savepoints).withPlugin(true), "", JOIN.formatted(HINT));
            steps.executeLine("wait 59m; cdc -D 4,a,40 5,a,50; table 2,2");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false"})
    void laterJoinRetractsLiveRowWhoseLookupResultHasChanged(boolean hasPlugin, boolean isMultiJoin)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .withPlugin(hasPlugin)
                        .setOption(TableEnvironments.JOB_TTL, "1h")
                        .setOption(
                                "table.optimizer.multi-join.enabled",
                                String.valueOf(isMultiJoin))) {
            job.startQuery(tables -> {
                connector.createTable(tables, "numbers", "");
                return tables.sqlQuery(
                        "SELECT "
                                + (hasPlugin ? HINT : "")
                                + " SUM(c.v) FROM ev e JOIN (SELECT k, v, n.n FROM cdc c JOIN numbers FOR SYSTEM_TIME AS OF c.pt n ON c.v = n.id) c ON c.k = e.k AND c.n < e.id");
            });
            new StepInterpreter(job)
                    .executeLine(
                            "ev +I 100,a,0; cdc +I 1,a,5 2,a,6; table 11; cdc -D 2,a,6; table 5");
        }
    }
}
