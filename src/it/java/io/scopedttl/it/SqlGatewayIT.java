// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static io.scopedttl.it.programs.ExpiringJob.EXPECTED_RETENTIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.release.SupportedFlinkVersions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Tests standalone SQL gateways through Flink's JDBC driver, against a cluster without the plug-in
 * jar.
 */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SqlGatewayIT {
    private static final int SESSION_COUNT = 4;
    private static final int ROUND_COUNT = 5;

    @AutoClose private static final Testbed TESTBED = new Testbed();

    private static Distribution baseline;
    private static ChildProcess taskManager;
    private static int portWithPlugin;

    @AutoClose("shutdownNow")
    private final ExecutorService sessionExecutor = Executors.newFixedThreadPool(SESSION_COUNT);

    @BeforeAll
    static void startClusterAndGateway() throws Exception {
        baseline = new Distribution(TESTBED, SupportedFlinkVersions.NEWEST);
        baseline.startJobManager();
        taskManager = baseline.startTaskManager();
        portWithPlugin = Testbed.findFreePort();
        new Distribution(TESTBED, SupportedFlinkVersions.NEWEST)
                .withPluginInLib()
                .startSqlGateway(portWithPlugin);
    }

    @Test
    void runsHintedJobWithJarInLib() throws Exception {
        ExpiringJob job = new ExpiringJob("gateway-lib");
        try (Connection session = openSession(portWithPlugin, job)) {
            explainAndRunJob(session, job);
        }
    }

    @Test
    void isolatesRetentionsOfConcurrentSessions() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(SESSION_COUNT);
        List<Callable<Void>> sessions =
                IntStream.rangeClosed(1, SESSION_COUNT)
                        .<Callable<Void>>mapToObj(sessionNumber ->
                                () -> explainQueriesRepeatedly(sessionNumber, barrier))
                        .toList();
        for (Future<Void> session : sessionExecutor.invokeAll(sessions)) {
            session.get();
        }
    }

    @Test
    void limitsAddJarToItsSession() throws Exception {
        int port = Testbed.findFreePort();
        baseline.startSqlGateway(port);
        ExpiringJob job = new ExpiringJob("gateway-add");
        try (Connection sessionWithJar = openSession(port, job);
                Connection sessionWithoutJar = openSession(port, job)) {
            executeSql(sessionWithJar, "ADD JAR '" + Jars.PLUGIN + "'");
            explainAndRunJob(sessionWithJar, job);
            assertThatThrownBy(() -> explainSql(sessionWithoutJar, ExpiringJob.formatInsert()))
                    .hasStackTraceContaining("STATE_TTL");
            assertThat(explainSql(sessionWithoutJar, ExpiringJob.formatInsert("", "")))
                    .contains("GroupAggregate");
            assertThat(explainSql(sessionWithJar, ExpiringJob.formatInsert()))
                    .contains(EXPECTED_RETENTIONS);
        }
    }

    /** The sessions have the same tables and SQL, but each its own job-wide TTL and hint. */
    private static Void explainQueriesRepeatedly(int sessionNumber, CyclicBarrier barrier)
            throws Exception {
        try (Connection session = openSession(portWithPlugin, new ExpiringJob("unused"))) {
            executeSql(session, "SET 'table.exec.state.ttl' = '" + sessionNumber + "d'");
            for (int round = 0; round < ROUND_COUNT; round++) {
                barrier.await(2, TimeUnit.MINUTES);
                assertThat(
                                explainSql(
                                        session,
                                        ExpiringJob.formatInsert(
                                                "", "/*+ STATE_TTL('" + sessionNumber + "h') */")))
                        .contains(
                                "Deduplicate(key=[k]) ttl=[" + sessionNumber + "h]",
                                "GroupAggregate(key=[k]) ttl=[" + sessionNumber + "d]");
                assertThat(explainSql(session, ExpiringJob.formatInsert("", "")))
                        .contains("GroupAggregate")
                        .doesNotContain("State Retention");
            }
        }
        return null;
    }

    private static void explainAndRunJob(Connection session, ExpiringJob job) throws Exception {
        assertThat(explainSql(session, ExpiringJob.formatInsert())).contains(EXPECTED_RETENTIONS);
        executeSql(session, ExpiringJob.formatInsert());
        taskManager.awaitOutput(job.getRowAfterExpiry());
    }

    private static Connection openSession(int port, ExpiringJob job) throws SQLException {
        Connection session =
                DriverManager.getConnection("jdbc:flink://" + Testbed.HOST + ":" + port);
        for (String table : job.getTableDdls()) {
            executeSql(session, table);
        }
        return session;
    }

    private static void executeSql(Connection session, String sql) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String explainSql(Connection session, String sql) throws SQLException {
        try (Statement statement = session.createStatement()) {
            statement.execute("EXPLAIN " + sql);
            ResultSet result = statement.getResultSet();
            result.next();
            return result.getString(1);
        }
    }
}
