// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.fix.FileChangeWriter;
import io.scopedttl.offline.FixResult;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.offline.ScriptFixer;
import io.scopedttl.report.Report;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that the edits from {@code check} resolve the findings of generated jobs and introduce no
 * new ones.
 */
class FixPlannerTest {
    private static final Set<String> WRONG_RESULT_CODES =
            Set.of(
                    "counted-twice",
                    "early-expiry",
                    "lost-retraction",
                    "keep-alive-conflict",
                    "expiring-dimension",
                    "wall-clock-replay",
                    "undeclared-updates");
    private static final Pattern HINT_PATTERN =
            Pattern.compile("/\\*\\+ STATE_TTL\\(('\\w+')\\) \\*/");

    @TempDir Path directory;

    @Test
    void resolvesAllFindingsInTwoEditRounds() throws IOException {
        long firstSeed = Long.getLong("fixes.seed", 1);
        int jobCount = TestTier.getCount("fixes.count", 5, 15);
        Map<String, Integer> counters = new TreeMap<>();
        SoftAssertions softly = new SoftAssertions();
        for (long seed = firstSeed; counters.getOrDefault("jobs", 0) < jobCount; seed++) {
            FixResult result = fixScript(generateScript(seed));
            List<Report> reports = result.getReports();
            Report report = reports.getFirst();
            if (!report.failures().isEmpty()) {
                counters.merge("not planned", 1, Integer::sum);
                continue;
            }
            counters.merge("jobs", 1, Integer::sum);
            report.findings()
                    .forEach(finding -> counters.merge(finding.getCode(), 1, Integer::sum));
            String fixedScript = Files.readString(directory.resolve("job.sql"));
            Report secondReport = reports.get(Math.min(1, reports.size() - 1));
            softly.assertThat(secondReport.findings())
                    .as("findings that the edits introduce for seed %d:%n%s", seed, fixedScript)
                    .noneMatch(finding ->
                            WRONG_RESULT_CODES.contains(finding.getCode())
                                    && countFindings(secondReport, finding.getCode())
                                            > countFindings(report, finding.getCode()));
            if (reports.size() > 2) {
                counters.merge("second rounds", 1, Integer::sum);
            }
            // No edit changes how Flink plans a Top-1.
            softly.assertThat(result.getFinalReport().findings())
                    .as("findings that remain after the edits for seed %d:%n%s", seed, fixedScript)
                    .allMatch(finding ->
                            finding.getCode().equals("undeclared-updates")
                                    && finding.edits().isEmpty());
        }
        System.out.println(counters);
        softly.assertThat(counters)
                .containsKeys("counted-twice", "lost-retraction", "unbounded-state");
        softly.assertAll();
    }

    @Test
    void producesNonOverlappingEditsForOneHint() throws IOException {
        assertThat(fixScript(generateScript(5195)).getFinalReport().failures()).isEmpty();
    }

    /** In these jobs an inserted hint covers no state, or the optimizer drops its keyed form. */
    @ParameterizedTest
    @ValueSource(longs = {10_013, 20_007, 21_608})
    void replacesInsertedHintThatHasNoEffect(long seed) throws IOException {
        assertThat(fixScript(generateScript(seed)).getFinalReport().findings()).isEmpty();
    }

    private static long countFindings(Report report, String code) {
        return report.findings().stream().filter(finding -> finding.getCode().equals(code)).count();
    }

    /** Writes {@code script} to job.sql, and fixes that file as {@code check --fix} does. */
    private FixResult fixScript(String script) throws IOException {
        Path file = Files.writeString(directory.resolve("job.sql"), script);
        FixResult result =
                new ScriptFixer(new OfflinePlanner(), UnaryOperator.identity())
                        .computeFixes(List.of(file), (_, _) -> {});
        FileChangeWriter.writeChanges(result.getChanges());
        return result;
    }

    private static String generateScript(long seed) {
        QueryGenerator job = new QueryGenerator(seed);
        Random random = new Random(~seed * 0x9E3779B97F4A7C15L);
        List<String> statements =
                new ArrayList<>(
                        List.of(
                                "SET 'table.exec.mini-batch.allow-latency' = '1s'",
                                "SET 'table.exec.mini-batch.size' = '9'"));
        job.settings.forEach(
                (key, value) -> statements.add("SET '%s' = '%s'".formatted(key, value)));
        if (random.nextBoolean()) {
            statements.add("SET 'table.exec.state.ttl' = '36h'");
        }
        statements.addAll(generateTableDefinitions(random));
        statements.addAll(job.views);
        statements.add(
                "EXECUTE STATEMENT SET BEGIN\n" + String.join(";\n", job.inserts) + ";\nEND");
        String sql = String.join(";\n", statements) + ";\n";
        int mutationBound = 4 + random.nextInt(12);
        sql =
                HINT_PATTERN
                        .matcher(sql)
                        .replaceAll(hint ->
                                switch (random.nextInt(mutationBound)) {
                                    case 0 -> "";
                                    case 1 -> "/*+ STATE_TTL($1, REFRESH_ON_READ) */";
                                    case 2 ->
                                            random.nextInt(3) == 0
                                                    ? "/*+ state_ttl($1, EVENT_TIME) */"
                                                    : "$0";
                                    default -> "$0";
                                });
        sql =
                Pattern.compile("SELECT (?=[ab]\\.k, [ab]\\.v FROM)")
                        .matcher(sql)
                        .replaceAll(select ->
                                random.nextInt(3) == 0
                                        ? "SELECT /*+ STATE_TTL('a' = '%dh') */ "
                                                .formatted(random.nextInt(50))
                                        : "$0");
        // A separate generator, so that the horizons do not change the rest of a seed's script.
        Random horizons = new Random(seed * 0x9E3779B97F4A7C15L);
        sql =
                Pattern.compile("CREATE TABLE (?=upserts|events)")
                        .matcher(sql)
                        .replaceAll(table ->
                                horizons.nextInt(3) == 0
                                        ? "-- scoped-ttl: update-horizon %dh\n$0"
                                                .formatted(1 + horizons.nextInt(99))
                                        : "$0");
        sql = sql.replace(" FROM ", "\n  FROM ");
        return random.nextBoolean() ? sql.replace("\n", "\r\n") : sql;
    }

    private static List<String> generateTableDefinitions(Random random) {
        String table = "CREATE TABLE %s%d (k STRING, v BIGINT%s) WITH ('connector' = %s)";
        String timeColumn = ", ts TIMESTAMP(3), WATERMARK FOR ts AS ts";
        String eventConnector =
                random.nextInt(6) == 0
                        ? "'kafka', 'scan.bounded.mode' = 'latest-offset'"
                        : "'kafka'";
        List<String> upsertConnectors =
                List.of("'upsert-kafka'", "'upsert-kafka'", "'mysql-cdc'", "'jdbc'");
        List<String> tables = new ArrayList<>();
        for (int i = 0; i < QueryGenerator.UPSERT_TABLE_COUNT; i++) {
            tables.add(
                    table.formatted(
                            "upserts",
                            i,
                            timeColumn + ", PRIMARY KEY (k) NOT ENFORCED",
                            upsertConnectors.get(random.nextInt(upsertConnectors.size()))));
        }
        for (int i = 0; i < QueryGenerator.SINK_COUNT; i++) {
            tables.add(table.formatted("events", i, timeColumn, eventConnector));
            tables.add(table.formatted("plain", i, "", "'blackhole'"));
            tables.add(
                    table.formatted("keyed", i, ", PRIMARY KEY (v) NOT ENFORCED", "'blackhole'"));
        }
        return tables;
    }
}
