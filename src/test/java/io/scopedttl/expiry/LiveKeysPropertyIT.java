// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TestTier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Verifies that if every key and value recurs within its TTL, the final table equals that of a job
 * without a TTL.
 */
@Tag(TestTier.FULL)
class LiveKeysPropertyIT {
    private static final int TTL_MILLIS = 160;

    private static final int STEP_COUNT = 30;
    private static final int ID_COUNT = 12;

    private enum Mode {
        PLAIN,
        ASYNC_STATE("table.exec.async-state.enabled", "true"),
        MINI_BATCH(
                "table.exec.mini-batch.enabled",
                "true",
                "table.optimizer.agg-phase-strategy",
                "ONE_PHASE"),
        TWO_PHASE("table.exec.mini-batch.enabled", "true"),
        SPLIT_DISTINCT(
                "table.exec.mini-batch.enabled",
                "true",
                "table.optimizer.distinct-agg.split.enabled",
                "true");

        private final List<String> settings;

        Mode(String... settings) {
            this.settings = List.of(settings);
        }
    }

    private record InputRow(int id, String k, int v) {}

    static Stream<Arguments> createSeededCases() {
        List<Arguments> cases = new ArrayList<>();
        long seed = Long.getLong("live-keys.seed", 1);
        for (Mode mode : Mode.values()) {
            for (BackendType backend : BackendType.values()) {
                cases.add(Arguments.of(mode, backend, seed++));
            }
        }
        return cases.stream();
    }

    @ParameterizedTest
    @MethodSource("createSeededCases")
    void retainsKeysThatRecurWithinTtl(Mode mode, BackendType backend, long seed) throws Exception {
        Random random = new Random(seed);
        String ttl = TTL_MILLIS + "ms";
        List<String> innerTtls = List.of(ttl, "0", 3 * TTL_MILLIS + "ms");
        List<String> hintedQueries = new ArrayList<>();
        for (String query : SqlScripts.splitStatements(SqlScripts.readResource("/live-keys.sql"))) {
            String innerTtl = innerTtls.get(random.nextInt(innerTtls.size()));
            String expiringTtl = random.nextBoolean() ? ttl : innerTtls.get(2);
            String hintedQuery =
                    query.replace("$INNER", formatHint(innerTtl))
                            .replace("$EXPIRING", formatHint(expiringTtl))
                            .replace("$OUTER", formatHint(ttl));
            hintedQueries.add(
                    "SELECT %d, * FROM (%s)".formatted(hintedQueries.size(), hintedQuery));
        }
        String query = String.join(" UNION ALL ", hintedQueries);

        List<String> expected =
                runJob(
                        new ClockedJob(BackendType.HEAP),
                        SqlScripts.removeHints(query),
                        seed,
                        false);
        ClockedJob job = new ClockedJob(backend);
        job.setOption("table.exec.mini-batch.allow-latency", "1 h")
                .setOption("table.exec.mini-batch.size", "1000");
        for (int i = 0; i < mode.settings.size(); i += 2) {
            job.setOption(mode.settings.get(i), mode.settings.get(i + 1));
        }

        assertThat(expected).hasSizeGreaterThan(2 * hintedQueries.size());
        assertThat(runJob(job, query, seed, true)).containsExactlyElementsOf(expected);
    }

    private static String formatHint(String ttl) {
        return "/*+ STATE_TTL('" + ttl + "') */";
    }

    private static List<String> runJob(
            ClockedJob job, String query, long seed, boolean shouldAdvanceClock) throws Exception {
        try (job) {
            job.startQuery(query);
            Random random = new Random(seed);
            Map<InputRow, Integer> appended = new LinkedHashMap<>();
            InputRow[] current = new InputRow[ID_COUNT];
            int[] lastSeenMillis = new int[ID_COUNT];
            for (int step = 0, nowMillis = 0; step < STEP_COUNT; step++) {
                // Short gaps test the refreshes that are skipped within an epoch, and long gaps
                // test the TTL boundary.
                int gapMillis =
                        1 + random.nextInt(random.nextBoolean() ? TTL_MILLIS / 10 : TTL_MILLIS - 1);
                for (int id = 0; id < ID_COUNT; id++) {
                    if (step == 0
                            || nowMillis + gapMillis - lastSeenMillis[id] >= TTL_MILLIS
                            || random.nextInt(4) == 0) {
                        boolean isChanged = step == 0 || random.nextInt(8) == 0;
                        InputRow next =
                                isChanged
                                        ? new InputRow(id, "k" + id % 4, random.nextInt(9))
                                        : current[id];
                        sendUpdate(job, current[id], next);
                        appended.put(next, -TTL_MILLIS);
                        current[id] = next;
                        lastSeenMillis[id] = nowMillis;
                    }
                }
                for (Map.Entry<InputRow, Integer> seen : appended.entrySet()) {
                    if (nowMillis + gapMillis - seen.getValue() >= TTL_MILLIS) {
                        job.insertRow("ev", seen.getKey().id, seen.getKey().k, seen.getKey().v);
                        seen.setValue(nowMillis);
                    }
                }
                nowMillis += gapMillis;
                if (shouldAdvanceClock) {
                    job.drainAndAdvanceClock(Duration.ofMillis(gapMillis));
                }
            }
            return job.collectTable();
        }
    }

    private static void sendUpdate(ClockedJob job, InputRow old, InputRow next) {
        job.sendRow(RowKind.UPDATE_AFTER, "ups", next.id, next.k, next.v);
        if (old != null) {
            job.sendRow(RowKind.UPDATE_BEFORE, "cdc", old.id, old.k, old.v);
        }
        job.sendRow(
                old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER,
                "cdc",
                next.id,
                next.k,
                next.v);
    }
}
