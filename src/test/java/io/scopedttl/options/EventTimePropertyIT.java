// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TestTier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares jobs on seeded input with a model in which a key expires when the watermark passes its
 * latest timestamp plus the TTL. Rows are late or far ahead, processing time advances at any rate,
 * and the job is restored and rescaled at any point. A key recurs only while it must be retained,
 * or after it must have expired.
 */
class EventTimePropertyIT {
    private static final long TTL_MILLIS = Duration.ofHours(1).toMillis();
    private static final int STEP_COUNT = 400;
    private static final int KEY_COUNT = 12;
    private static final String HINT = "/*+ STATE_TTL('1h', EVENT_TIME) */";
    private static final String MAX_SUBQUERY = "(SELECT k, MAX(v) v FROM ev GROUP BY k)";

    /** The queries by name. Each produces separate result rows for each lifetime of a key. */
    private static final Map<String, String> QUERIES =
            Map.of(
                    "count",
                    "SELECT k, COUNT(*) x FROM ev GROUP BY k",
                    "distinct",
                    "SELECT k, COUNT(DISTINCT v) + COUNT(*) - 1 x FROM ev GROUP BY k",
                    "nested",
                    "SELECT k, COUNT(*) x FROM " + MAX_SUBQUERY + " GROUP BY k, v + 0",
                    "first",
                    formatRankQuery(
                            "/*+ STATE_TTL('1h', EVENT_TIME, REFRESH_ON_READ) */",
                            "ev",
                            "id",
                            "pt",
                            "= 1"),
                    "last",
                    formatRankQuery("", "ev", "id", "pt DESC", "= 1"),
                    "least",
                    formatRankQuery("", "ev", "id", "id", "= 1"),
                    "second",
                    formatRankQuery("", "ev", "id", "id", "<= 2"),
                    "retracting",
                    formatRankQuery(
                            "", "(SELECT k, v, SUM(v) s FROM ev GROUP BY k, v)", "s", "s", "<= 2"),
                    "normalized",
                    "SELECT k, v x FROM ups",
                    "over",
                    "SELECT k, COUNT(*) OVER (PARTITION BY k ORDER BY pt) x FROM ev");

    @TempDir Path savepoints;

    private static String formatRankQuery(
            String hint, String input, String column, String order, String rank) {
        return "SELECT k, x FROM (SELECT %s k, %s x, ROW_NUMBER() OVER (PARTITION BY k ORDER BY %s) n FROM %s) WHERE n %s"
                .formatted(hint, column, order, input, rank);
    }

    /** The rows of a key, from its first row to its expiry. */
    private static final class KeyLifetime {
        final int key;
        final List<Integer> ids = new ArrayList<>();
        long expiryMillis = Long.MIN_VALUE;

        KeyLifetime(int key) {
            this.key = key;
        }

        Stream<String> getExpectedRows() {
            int first = ids.get(0);
            int last = ids.get(ids.size() - 1);
            return Stream.of(
                            Stream.of("count", "distinct", "retracting")
                                    .map(query -> formatRow(query, ids.size())),
                            Stream.of(
                                    formatRow("nested", 1),
                                    formatRow("first", first),
                                    formatRow("least", first)),
                            Stream.of(formatRow("last", last), formatRow("normalized", last)),
                            ids.stream().limit(2).map(id -> formatRow("second", id)),
                            IntStream.rangeClosed(1, ids.size())
                                    .mapToObj(count -> formatRow("over", count)))
                    .flatMap(rows -> rows);
        }

        private String formatRow(String query, int value) {
            return query + ", k" + key + ", " + value;
        }
    }

    static Stream<Arguments> createSeededCases() {
        int first = Integer.getInteger("events.seed", 0);
        return IntStream.range(first, first + TestTier.getCount("events.count", 2, 8))
                .mapToObj(seed ->
                        Arguments.of(seed, BackendType.values()[seed % 2], seed / 2 % 2 == 1));
    }

    @ParameterizedTest(name = "seed {0}, {1}, mini-batch {2}")
    @MethodSource("createSeededCases")
    void expiresNoKeyEarly(int seed, BackendType backend, boolean isMiniBatch) throws Exception {
        Random random = new Random(seed * 7919L + 13);
        String sql =
                new TreeMap<>(QUERIES)
                        .entrySet().stream()
                                .map(query ->
                                        "SELECT %s CAST('%s' AS STRING), k, CAST(x AS BIGINT) FROM (%s)"
                                                .formatted(HINT, query.getKey(), query.getValue()))
                                .collect(Collectors.joining(" UNION ALL "));
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.setOption("pipeline.max-parallelism", "8").setOption("parallelism.default", "2");
            if (isMiniBatch) {
                job.withMiniBatch(1 + random.nextInt(20));
            }
            List<KeyLifetime> lifetimes = sendRandomInput(job.startQuery(sql), sql, random);
            assertThat(lifetimes.size()).isGreaterThan(KEY_COUNT);
            assertThat(job.collectTable())
                    .containsExactlyInAnyOrderElementsOf(
                            lifetimes.stream().flatMap(KeyLifetime::getExpectedRows).toList());
        }
    }

    private List<KeyLifetime> sendRandomInput(ClockedJob job, String sql, Random random)
            throws Exception {
        List<KeyLifetime> lifetimes = new ArrayList<>();
        Map<Integer, KeyLifetime> current = new HashMap<>();
        long watermark = -TTL_MILLIS;
        long maxTimestamp = 0;
        long maxWatermarkStepMillis = TTL_MILLIS >> random.nextInt(1, 6);
        for (int id = 1; id <= STEP_COUNT; id++) {
            int key = random.nextInt(KEY_COUNT);
            KeyLifetime lifetime = current.computeIfAbsent(key, KeyLifetime::new);
            if (lifetime.ids.isEmpty() || watermark < lifetime.expiryMillis) {
                double offsetInTtls =
                        random.nextInt(10) == 0
                                ? random.nextDouble(-0.2, 3)
                                : random.nextDouble(0.1);
                long time = watermark + (long) (TTL_MILLIS * offsetInTtls);
                job.setEventTime(Duration.ofMillis(time))
                        .insertRow("ev", id, "k" + key, 1)
                        .insertRow("ups", key, "k" + key, id);
                if (lifetime.ids.isEmpty()) {
                    lifetimes.add(lifetime);
                }
                lifetime.ids.add(id);
                lifetime.expiryMillis = Math.max(lifetime.expiryMillis, time + TTL_MILLIS);
                maxTimestamp = Math.max(maxTimestamp, time);
            }
            int randomValue = random.nextInt(200);
            if (id % (STEP_COUNT / 3) == 0) {
                watermark = Math.max(watermark, maxTimestamp) + 2 * TTL_MILLIS;
                job.drainAndAdvanceClock(Duration.ZERO)
                        .setEventTime(Duration.ofMillis(watermark))
                        .sendWatermark()
                        .drainAndAdvanceClock(Duration.ZERO);
                current.clear();
            } else if (randomValue < 30 && id > KEY_COUNT) {
                // Often advance the watermark to the last millisecond at which some key must be
                // retained.
                long previousWatermark = watermark;
                long lastLiveMillis =
                        current.values().stream()
                                .mapToLong(other -> other.expiryMillis - 1)
                                .filter(time -> time > previousWatermark)
                                .min()
                                .orElse(previousWatermark);
                watermark =
                        randomValue < 6
                                ? lastLiveMillis
                                : Math.min(
                                        lastLiveMillis + 1,
                                        watermark + random.nextLong(maxWatermarkStepMillis));
                job.setEventTime(Duration.ofMillis(watermark)).sendWatermark();
            } else if (randomValue < 34) {
                job.drainAndAdvanceClock(Duration.ofMinutes(random.nextInt(600)));
            } else if (randomValue == 34 || id == STEP_COUNT / 2) {
                job.stopWithSavepoint(savepoints)
                        .setOption("parallelism.default", random.nextBoolean() ? "2" : "3");
                job.startQuery(sql).drainAndAdvanceClock(Duration.ofDays(1));
                if (current.size() < KEY_COUNT && id > STEP_COUNT / 3) {
                    // After a rescale nothing expires until the next watermark.
                    job.setEventTime(Duration.ofMillis(watermark))
                            .sendWatermark()
                            .drainAndAdvanceClock(Duration.ZERO);
                }
            }
        }
        return lifetimes;
    }
}
