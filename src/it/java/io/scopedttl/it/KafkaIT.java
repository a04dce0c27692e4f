// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.KafkaBroker;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.release.SupportedFlinkVersions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Tests jobs that are connected through a real Kafka broker, on a standalone cluster with RocksDB.
 */
class KafkaIT {
    @AutoClose private static final Testbed TESTBED = new Testbed();

    private static final long START_MILLIS = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

    /**
     * Format argument 1 is the prefix of a test's input topics, and argument 2 that of a job's
     * output topics.
     */
    private static final String TABLES =
            """
            SET 'table.exec.state.ttl' = '7d';
            SET 'table.exec.source.idle-timeout' = '2s';
            CREATE TABLE orders (
              id INT, customer INT, amount INT, pt AS PROCTIME(),
              ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
            ) WITH ('topic' = '%1$s-orders', 'scan.startup.mode' = 'earliest-offset', %3$s);
            CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, region STRING)
              WITH ('topic' = '%1$s-customers', %4$s);
            CREATE TABLE firsts (id INT, amount INT) WITH ('topic' = '%2$s-firsts', %3$s);
            CREATE TABLE enriched (id INT PRIMARY KEY NOT ENFORCED, region STRING, amount INT)
              WITH ('topic' = '%2$s-enriched', %4$s);
            CREATE TABLE totals (region STRING PRIMARY KEY NOT ENFORCED, n BIGINT, amount INT)
              WITH ('topic' = '%2$s-totals', %4$s);
            """;

    private static final String FIRST_ORDERS_VIEW =
            """
            CREATE VIEW first_orders AS SELECT id, customer, amount FROM (
              SELECT %s *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) AS rn FROM orders) WHERE rn = 1;
            """;

    private static final String ENRICH_INSERT =
            """
            INSERT INTO enriched %s SELECT o.id, c.region, o.amount
            FROM first_orders o JOIN customers c ON o.customer = c.id ON CONFLICT DO DEDUPLICATE;
            """;

    private static KafkaBroker kafka;
    private static Distribution baseline;
    private static Distribution withPlugin;
    private static ChildProcess taskManager;
    private static Path checkpointDirectory;

    @BeforeAll
    static void startBrokerAndCluster() throws Exception {
        kafka = new KafkaBroker(TESTBED);
        checkpointDirectory = TESTBED.createDirectory();
        baseline = createDistribution();
        withPlugin = createDistribution().withPluginInLib();
        baseline.startJobManager();
        taskManager = baseline.startTaskManager();
    }

    @AfterAll
    static void closeKafkaClients() {
        kafka.close();
    }

    @Test
    void keepsTablesCorrectAcrossAddedHintsAndTaskManagerKill() throws Exception {
        String topicPrefix = "layers";
        createTopics(topicPrefix);
        sendCustomer(topicPrefix, 1, "north");
        sendCustomer(topicPrefix, 2, "south");
        sendCustomer(topicPrefix, 3, "south");
        sendOrder(topicPrefix, 0, 1, 1, 10);
        sendOrder(topicPrefix, 0, 1, 1, 999);
        sendOrder(topicPrefix, 0, 2, 2, 20);
        sendOrder(topicPrefix, 0, 3, 3, 40);
        String parallelismSetting = "SET 'parallelism.default' = '2';\n";
        String unhintedJobId =
                submitJob(
                        baseline,
                        topicPrefix,
                        topicPrefix,
                        parallelismSetting
                                + FIRST_ORDERS_VIEW.formatted("")
                                + ENRICH_INSERT.formatted(""));
        String downstreamJobId =
                submitJob(
                        withPlugin,
                        topicPrefix,
                        topicPrefix,
                        "INSERT INTO totals /*+ STATE_TTL('3d') */ SELECT region, COUNT(*), SUM(amount) FROM enriched GROUP BY region;");
        awaitTable("layers-totals", "north,1,10", "south,2,60");

        String stopOutput =
                baseline.startFlinkCli(
                                "stop", "-p", TESTBED.createDirectory().toString(), unhintedJobId)
                        .awaitSuccess();
        String savepoint = findFirstGroup("Path: (\\S+)", stopOutput);
        String hintedJobId =
                submitJob(
                        withPlugin,
                        topicPrefix,
                        topicPrefix,
                        parallelismSetting
                                + "SET 'execution.state-recovery.path' = '"
                                + savepoint
                                + "';\n"
                                + FIRST_ORDERS_VIEW.formatted("/*+ STATE_TTL('1h') */")
                                + ENRICH_INSERT.formatted("/*+ STATE_TTL('30d') */"));
        sendOrder(topicPrefix, 1, 2, 2, 999);
        sendOrder(topicPrefix, 1, 4, 1, 80);
        sendCustomer(topicPrefix, 1, "north");
        sendCustomer(topicPrefix, 2, "north");
        awaitTable("layers-totals", "north,3,110", "south,1,40");

        await().atMost(ChildProcess.TIMEOUT)
                .until(() -> hasCheckpoint(hintedJobId) && hasCheckpoint(downstreamJobId));
        taskManager.process().destroyForcibly().waitFor();
        sendOrder(topicPrefix, 2, 4, 1, 999);
        sendOrder(topicPrefix, 2, 5, 2, 160);
        sendCustomer(topicPrefix, 3, null);
        sendCustomer(topicPrefix, 1, "east");
        taskManager = baseline.startTaskManager();
        awaitTable("layers-totals", "north,2,180", "east,2,90");
        awaitTable("layers-enriched", "1,east,10", "2,north,20", "4,east,80", "5,north,160");
        baseline.startFlinkCli("cancel", hintedJobId).awaitSuccess();
        baseline.startFlinkCli("cancel", downstreamJobId).awaitSuccess();
    }

    @Test
    void expiresByEventTimeWithEmptyPartitionAndPreservesTimestamps() throws Exception {
        String topicPrefix = "replay";
        createTopics(topicPrefix);
        kafka.createTopics(1, "stock-firsts", "stock-enriched");
        sendCustomer(topicPrefix, 1, "north");
        sendOrder(topicPrefix, 0, 1, 1, 10);
        sendOrder(topicPrefix, 1, 2, 1, 20);
        sendOrder(topicPrefix, 50, 1, 1, 999);
        sendOrder(topicPrefix, 600, 3, 1, 40);
        sendOrder(topicPrefix, 600, 4, 1, 80);
        String inserts =
                "EXECUTE STATEMENT SET BEGIN INSERT INTO firsts SELECT id, amount FROM first_orders;\n"
                        + ENRICH_INSERT.formatted("")
                        + "END;";
        String hintedJobId =
                submitJob(
                        withPlugin,
                        topicPrefix,
                        topicPrefix,
                        FIRST_ORDERS_VIEW.formatted("/*+ STATE_TTL('1h', EVENT_TIME) */")
                                + inserts);
        String baselineJobId =
                submitJob(
                        baseline, topicPrefix, "stock", FIRST_ORDERS_VIEW.formatted("") + inserts);

        for (String job : List.of("stock", topicPrefix)) {
            awaitTable(job + "-enriched", "1,north,10", "2,north,20", "3,north,40", "4,north,80");
            await().atMost(ChildProcess.TIMEOUT)
                    .until(() -> readTimestamps(job + "-firsts").size() == 4);
        }
        assertThat(readTimestamps("replay-firsts"))
                .isEqualTo(readTimestamps("stock-firsts"))
                .containsEntry("2,20", 0L);
        assertThat(readTimestamps("replay-enriched")).isEqualTo(readTimestamps("stock-enriched"));

        // After the watermark advances, order 1 is ten hours old and expired, but order 3 is not.
        await().atMost(ChildProcess.TIMEOUT)
                .until(() -> {
                    sendOrder(topicPrefix, 601, 3, 1, 999);
                    sendOrder(topicPrefix, 601, 1, 1, 160);
                    return readTimestamps("replay-firsts").containsKey("1,160");
                });
        assertThat(readTimestamps("replay-firsts"))
                .containsOnlyKeys("1,10", "2,20", "3,40", "4,80", "1,160");
        assertThat(readTimestamps("stock-firsts")).hasSize(4);
        baseline.startFlinkCli("cancel", hintedJobId).awaitSuccess();
        baseline.startFlinkCli("cancel", baselineJobId).awaitSuccess();
    }

    @Test
    void runsLayersExample() throws IOException {
        String output =
                TESTBED.startCommand(
                                "run",
                                "-j",
                                KafkaBroker.CONNECTOR_JAR.toString(),
                                "--var",
                                "kafka=" + kafka.address,
                                Jars.resolveProjectPath("examples/layers.sql").toString())
                        .awaitSuccess();
        assertThat(output).containsPattern("north \\| +3 \\| +70 ");
    }

    private static Distribution createDistribution() throws IOException {
        return new Distribution(TESTBED, SupportedFlinkVersions.NEWEST)
                .withJar("lib", KafkaBroker.CONNECTOR_JAR)
                .setOption("state.backend.type", "rocksdb")
                .setOption("execution.checkpointing.interval", "1s")
                .setOption("execution.checkpointing.dir", checkpointDirectory.toUri().toString())
                .setOption("heartbeat.interval", "500ms");
    }

    private static String submitJob(
            Distribution flink, String topicPrefix, String job, String statements)
            throws IOException {
        String servers = "'properties.bootstrap.servers' = '" + kafka.address + "', ";
        String script =
                TABLES.formatted(
                        topicPrefix,
                        job,
                        servers + "'connector' = 'kafka', 'format' = 'csv'",
                        servers
                                + "'connector' = 'upsert-kafka', 'key.format' = 'csv', 'value.format' = 'csv'");
        return findFirstGroup(
                "Job ID: (\\w+)",
                flink.startSqlClient(
                                "-f",
                                TESTBED.writeFile("job.sql", script + statements + "\n").toString())
                        .awaitSuccess());
    }

    private static String findFirstGroup(String pattern, String output) {
        assertThat(output).containsPattern(pattern);
        return Pattern.compile(pattern)
                .matcher(output)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private static void createTopics(String topicPrefix) throws Exception {
        kafka.createTopics(3, topicPrefix + "-orders");
        kafka.createTopics(
                1,
                topicPrefix + "-customers",
                topicPrefix + "-firsts",
                topicPrefix + "-enriched",
                topicPrefix + "-totals");
    }

    /** Sends an order to partition {@code id % 2}, so partition 2 stays empty. */
    private static void sendOrder(String topicPrefix, int minute, int id, int customer, int amount)
            throws Exception {
        kafka.sendRecord(
                topicPrefix + "-orders",
                id % 2,
                START_MILLIS + minute * 60_000L,
                null,
                id + "," + customer + "," + amount);
    }

    private static void sendCustomer(String topicPrefix, int id, String region) throws Exception {
        kafka.sendRecord(
                topicPrefix + "-customers",
                0,
                START_MILLIS,
                String.valueOf(id),
                region == null ? null : id + "," + region);
    }

    private static void awaitTable(String topic, String... expectedRows) {
        await().atMost(ChildProcess.TIMEOUT)
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() ->
                        assertThat(kafka.readLatestValues(topic))
                                .containsExactlyInAnyOrder(expectedRows));
    }

    /**
     * Returns the timestamp of each record in {@code topic} by value, or 0 if the record had none
     * and the producer assigned the current time.
     */
    private static Map<String, Long> readTimestamps(String topic) {
        long replayEndMillis = START_MILLIS + Duration.ofDays(1).toMillis();
        return kafka.readRecords(topic).stream()
                .collect(
                        toMap(
                                record -> record.value(),
                                record ->
                                        record.timestamp() > replayEndMillis
                                                ? 0
                                                : record.timestamp()));
    }

    private static boolean hasCheckpoint(String job) {
        File[] completedCheckpoints =
                checkpointDirectory
                        .resolve(job)
                        .toFile()
                        .listFiles(directory -> new File(directory, "_metadata").exists());
        return completedCheckpoints != null && completedCheckpoints.length > 0;
    }
}
