// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.scopedttl.cli.advice.JobMeasurement;
import io.scopedttl.cli.advice.MissRatioCurve;
import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.cli.advice.ScopeRecommendation;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TestTier;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.OperatorStateStats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares the predictions of a job with a long retention against a real run with the proposed
 * retention. {@code -Dpredictions.keys=N} runs all pairs with N keys. The join with a daily cycle
 * then fails, because its misses are concentrated in too few sampled keys.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
@Tag(TestTier.FULL)
class PredictionsIT {
    private static final Integer KEY_COUNT_OVERRIDE = Integer.getInteger("predictions.keys");

    private static final double MAX_MISS_RATIO = 0.02;
    private static final AtomicLong INSERT_COUNT = new AtomicLong();

    @TempDir Path directory;

    enum Query {
        AGGREGATE("SELECT %s id, COUNT(*) FROM ev GROUP BY id"),
        DEDUPLICATION(
                "SELECT id FROM (SELECT %s id, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1"),
        JOIN("SELECT %s e.v FROM ev e JOIN dim d ON e.id = d.id");

        private final String sql;

        Query(String sql) {
            this.sql = sql;
        }

        String formatSql(Retention retention) {
            return sql.formatted(HintFormatter.formatComment(retention));
        }
    }

    static List<Arguments> createPairs() {
        List<Arguments> pairs = new ArrayList<>();
        for (GapDistribution gaps : GapDistribution.values()) {
            for (Query query : Query.values()) {
                if (KEY_COUNT_OVERRIDE != null || query.ordinal() == gaps.ordinal()) {
                    pairs.add(Arguments.of(gaps, query));
                }
            }
        }
        return pairs;
    }

    @ParameterizedTest
    @MethodSource("createPairs")
    void predictsWithinFifteenPercent(GapDistribution gaps, Query query) throws Exception {
        // A join has the smallest sample, and its error can exceed the limit. So by default all of
        // its keys are tracked.
        long[] events =
                gaps.generateEvents(
                        Objects.requireNonNullElse(
                                KEY_COUNT_OVERRIDE, query == Query.JOIN ? 300 : 100_000));
        long recurrenceCount =
                LongStream.of(events)
                        .filter(event -> !GapDistribution.isFirstOccurrence(event))
                        .count();
        long keyCount = events.length - recurrenceCount;
        ScopeRecommendation recommendation;
        try (ClockedJob job = createJob()) {
            String longRetentionQuery = query.formatSql(Retention.parse("30d EVENT_TIME"));
            replayEvents(job, longRetentionQuery, query, events);
            List<OperatorStateStats> operatorStats = waitForStableStats(job);
            Report report = job.createReport(longRetentionQuery);
            JobMeasurement measurement = JobMeasurement.findBestMatch(report, "job", operatorStats);
            recommendation =
                    new RetentionRecommendations(report, List.of(measurement), MAX_MISS_RATIO)
                            .scopes.getFirst();
        }
        Retention proposal = recommendation.getProposedRetention();
        assertThat(proposal).as(recommendation.getExplanation()).isNotNull();
        MissRatioCurve.Point predicted =
                recommendation.curve.points.get(
                        CandidateRetentions.VALUES.indexOf(Retention.of(proposal.getTtl())));

        try (ClockedJob job = createJob()) {
            replayEvents(job, query.formatSql(proposal), query, events);
            long actualMissCount =
                    query == Query.JOIN
                            ? recurrenceCount - INSERT_COUNT.get()
                            : INSERT_COUNT.get() - keyCount;
            long reportedMissCount = job.getMetricSum("returnedAfterExpiry");
            // A job sweeps its heap state immediately after it starts.
            job.stopWithSavepoint(directory)
                    .startQuery(tables -> createInsertCounter(tables, query.formatSql(proposal)));
            long entryCount = waitForStableEntryCount(job);
            long savepointBytes =
                    FileUtils.sizeOfDirectory(job.triggerSavepoint(directory).get().toFile());
            System.out.printf(
                    "| %s | %s | %s | %.2f | %.2f | %.2f | %.2f |%n",
                    gaps,
                    query,
                    proposal.formatDuration(),
                    predicted.missRatio * recurrenceCount / actualMissCount,
                    (double) predicted.entryCount / entryCount,
                    (double) predicted.sizeBytes / savepointBytes,
                    (double) reportedMissCount / actualMissCount);

            assertThat(predicted.missRatio * recurrenceCount)
                    .isCloseTo(actualMissCount, withinPercentage(15));
            assertThat(reportedMissCount).isCloseTo(actualMissCount, withinPercentage(15));
            assertThat(predicted.entryCount).isCloseTo(entryCount, withinPercentage(15));
            if (KEY_COUNT_OVERRIDE != null) {
                assertThat(predicted.sizeBytes).isCloseTo(savepointBytes, withinPercentage(15));
            }
        }
    }

    private static List<OperatorStateStats> waitForStableStats(ClockedJob job) throws Exception {
        List<OperatorStateStats> operatorStats = job.getStateStats();
        // The statistics snapshot of a large sample is taken only every few seconds.
        for (long observedMillis = -1;
                observedMillis != operatorStats.get(0).watchedMs;
                operatorStats = job.getStateStats()) {
            observedMillis = operatorStats.get(0).watchedMs;
            Thread.sleep(5100);
        }
        return operatorStats;
    }

    private static long waitForStableEntryCount(ClockedJob job) throws Exception {
        long entryCount = 0;
        for (long previousEntryCount = -1;
                entryCount == 0 || entryCount != previousEntryCount;
                entryCount = job.getMetricSum("liveEntries")) {
            previousEntryCount = entryCount;
            Thread.sleep(3000);
        }
        return entryCount;
    }

    private ClockedJob createJob() {
        return new ClockedJob(BackendType.HEAP)
                .withEventTime()
                .setOption("execution.checkpointing.dir", directory.toUri().toString());
    }

    private static void replayEvents(ClockedJob job, String sql, Query query, long[] events)
            throws Exception {
        INSERT_COUNT.set(0);
        job.startQuery(tables -> createInsertCounter(tables, sql));
        long watermark = 0;
        for (int i = 0; i < events.length; i++) {
            long second = GapDistribution.getSecond(events[i]);
            job.setEventTime(Duration.ofSeconds(second));
            if (second >= watermark + 20) {
                watermark = second;
                job.sendWatermark("ev", "dim");
            }
            job.insertRow(
                    query == Query.JOIN && GapDistribution.isFirstOccurrence(events[i])
                            ? "dim"
                            : "ev",
                    GapDistribution.getKey(events[i]),
                    "",
                    i);
            // In a short replay, one input of a join would run far ahead of the other.
            if (i % 500_000 == 0 || events.length < 10_000) {
                job.collectChanges();
            }
        }
        job.collectChanges();
    }

    private static Table createInsertCounter(StreamTableEnvironment tables, String sql) {
        return tables.fromDataStream(
                tables.toChangelogStream(tables.sqlQuery(sql))
                        .map(
                                row ->
                                        row.getKind() == RowKind.INSERT
                                                ? INSERT_COUNT.incrementAndGet()
                                                : 0L,
                                Types.LONG)
                        .filter(count -> count < 0));
    }
}
