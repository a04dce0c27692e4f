// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.KafkaBroker;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.runtime.Retention;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Replays retries that carry their original timestamp from three Kafka partitions at three speeds,
 * and runs each replay again with its proposal. {@code -Dadvice.matrix=true} adds further shares of
 * repeated rows.
 */
class KafkaAdviceIT {
    private static final double MAX_MISS_RATIO = 0.01;
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final long MEAN_DELAY_MILLIS = 1_800_000;
    private static final int PARTITION_COUNT = 3;
    private static final List<Double> RETRY_RATIOS =
            Boolean.getBoolean("advice.matrix") ? List.of(0.002, 0.05, 0.5) : List.of(0.02);

    /**
     * The broker delays each fetch of at most 64 kB per partition by this time. Zero is
     * unthrottled.
     */
    private static final List<Integer> FETCH_DELAYS_MILLIS = List.of(0, 100, 400);

    private static final String JOB =
            """
            CREATE TABLE events%1$d (id INT, is_retry INT, pt AS PROCTIME(),
              ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
            ) WITH ('connector' = 'kafka', 'format' = 'csv', 'topic' = '%2$s', 'properties.bootstrap.servers' = '%3$s',
              'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'%4$s);
            CREATE TABLE misses%1$d (id INT) WITH ('connector' = 'print', 'print-identifier' = 'missed%1$d');
            INSERT INTO misses%1$d SELECT id FROM (SELECT /*+ STATE_TTL('%5$s', EVENT_TIME) */ *,
              ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) AS rn FROM events%1$d) WHERE rn = 1 AND is_retry = 1;
            """;

    private static final String THROTTLE_OPTIONS =
            ", 'properties.max.partition.fetch.bytes' = '65536', 'properties.fetch.min.bytes' = '1000000', 'properties.fetch.max.wait.ms' = '%d'";

    @AutoClose private final Testbed testbed = new Testbed();

    private record Event(int id, long timestamp, long delayMillis) {}

    private record Replay(String topic, List<Event> retries, int fetchDelayMillis) {}

    @Test
    void proposesSameSufficientRetentionAtEachSpeed() throws Exception {
        try (KafkaBroker kafka = new KafkaBroker(testbed)) {
            List<Replay> replays = new ArrayList<>();
            for (double retryRatio : RETRY_RATIOS) {
                String topic = "retries-" + retryRatio;
                List<Event> retries = writeEvents(kafka, topic, retryRatio);
                FETCH_DELAYS_MILLIS.forEach(
                        delay -> replays.add(new Replay(topic, retries, delay)));
            }
            Path adviceFile = testbed.createDirectory().resolve("advice.json");
            runReplays(
                    kafka,
                    replays,
                    _ -> "365d",
                    "--advise",
                    "--max-miss=" + MAX_MISS_RATIO,
                    "--output=" + adviceFile);
            JsonNode scopes = new ObjectMapper().readTree(adviceFile.toFile()).path("scopes");
            scopes.findValuesAsText("verdict").forEach(System.out::println);
            assertThat(scopes.findValuesAsText("verdict"))
                    .hasSameSizeAs(replays)
                    .allMatch(verdict -> verdict.startsWith("Write '3h'"));
            IntFunction<Retention> proposals =
                    index -> Retention.parse(scopes.get(index).path("proposal").asText());

            String output =
                    runReplays(kafka, replays, index -> proposals.apply(index).formatDuration());

            for (int index = 0; index < replays.size(); index++) {
                String prefix = "missed" + index + ">";
                verifyMisses(
                        replays.get(index),
                        proposals.apply(index),
                        output.lines().filter(line -> line.startsWith(prefix)).count());
            }
        }
    }

    /** A replay's watermark lags, so this also counts the retries that the live job would miss. */
    private static void verifyMisses(Replay replay, Retention proposal, long missCount) {
        int retryCount = replay.retries.size();
        long liveMissCount =
                replay.retries.stream()
                        .filter(retry -> retry.delayMillis > proposal.getTtl().toMillis())
                        .count();
        System.out.printf(
                "| %s | %d ms | %s | %d retries | %d missed | %d missed live |%n",
                replay.topic,
                replay.fetchDelayMillis,
                proposal.formatDuration(),
                retryCount,
                missCount,
                liveMissCount);
        assertThat((double) Math.max(missCount, liveMissCount) / retryCount)
                .isLessThanOrEqualTo(1.5 * MAX_MISS_RATIO);
    }

    /** Writes one event per second and their retries in arrival order, and returns the retries. */
    private static List<Event> writeEvents(KafkaBroker kafka, String topic, double retryRatio)
            throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        List<Event> events = new ArrayList<>();
        int eventCount = Math.max(50_000, (int) (400 / retryRatio));
        for (int id = 0; id < eventCount; id++) {
            long timestamp = START_MILLIS + 1000L * id;
            long delayMillis = 1 + (long) (MEAN_DELAY_MILLIS * random.nextExponential());
            events.add(new Event(id, timestamp, 0));
            if (random.nextDouble() < retryRatio / (1 - retryRatio)
                    && id + delayMillis / 1000 < eventCount) {
                events.add(new Event(id, timestamp, delayMillis));
            }
        }
        events.sort(Comparator.comparingLong(event -> event.timestamp + event.delayMillis));
        kafka.createTopics(PARTITION_COUNT, topic);
        kafka.sendRecords(
                events.stream()
                        .map(event ->
                                new ProducerRecord<String, String>(
                                        topic,
                                        event.id % PARTITION_COUNT,
                                        event.timestamp,
                                        null,
                                        event.id + "," + Long.signum(event.delayMillis)))
                        .toList());
        return events.stream().filter(event -> event.delayMillis > 0).toList();
    }

    private String runReplays(
            KafkaBroker kafka,
            List<Replay> replays,
            IntFunction<String> retentions,
            String... options)
            throws Exception {
        String script =
                IntStream.range(0, replays.size())
                        .mapToObj(index -> {
                            Replay replay = replays.get(index);
                            String throttle =
                                    replay.fetchDelayMillis == 0
                                            ? ""
                                            : THROTTLE_OPTIONS.formatted(replay.fetchDelayMillis);
                            return JOB.formatted(
                                    index,
                                    replay.topic,
                                    kafka.address,
                                    throttle,
                                    retentions.apply(index));
                        })
                        .collect(joining());
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "run",
                                "-Dparallelism.default=1",
                                "--jar=" + KafkaBroker.CONNECTOR_JAR,
                                testbed.writeFile("job.sql", script).toString()));
        arguments.addAll(List.of(options));
        return testbed.startCommand(arguments.toArray(String[]::new)).awaitSuccess();
    }
}
