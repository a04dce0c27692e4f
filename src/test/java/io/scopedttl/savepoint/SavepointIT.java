// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks that a job restores its savepoint when hints are added, changed or removed. */
class SavepointIT {
    private static final String QUERY =
            """
            SELECT %1$s 'join', e.k, e.v, d.v FROM ev e JOIN dim d ON e.k = d.k
            UNION ALL
            SELECT %1$s 'aggregate', k, SUM(v), CAST(COUNT(DISTINCT id) AS INT) FROM ev GROUP BY k
            UNION ALL
            SELECT %1$s 'first', k, v, id FROM (
              SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1
            UNION ALL
            SELECT %1$s 'top', k, v, CAST(n AS INT) FROM (
              SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n <= 2
            """;
    private static final String NO_HINT = "";
    private static final int KEY_COUNT = 8;

    @TempDir Path savepointDirectory;

    private record RunConfig(String ttl, int parallelism) {}

    /** Parallelism 1 would chain the operators to the source, and so change their ids. */
    @ParameterizedTest
    @EnumSource
    void preservesStateAcrossHintAndParallelismChanges(BackendType backend) throws Exception {
        List<RunConfig> runs =
                List.of(
                        new RunConfig(NO_HINT, 2),
                        new RunConfig("3h", 2),
                        new RunConfig("1d", 3),
                        new RunConfig("2h", 2),
                        new RunConfig("0", 2),
                        new RunConfig("2h", 3),
                        new RunConfig(NO_HINT, 2));
        try (ClockedJob job = new ClockedJob(backend);
                ClockedJob baselineJob =
                        startJob(new ClockedJob(BackendType.HEAP), new RunConfig(NO_HINT, 1))) {
            for (int round = 0; round < runs.size(); round++) {
                RunConfig run = runs.get(round);
                insertRows(startJob(job, run), round);
                insertRows(baselineJob, round);

                assertThat(job.collectTable())
                        .as("%s", run)
                        .isNotEmpty()
                        .isEqualTo(baselineJob.collectTable());
                job.drainAndAdvanceClock(ofMinutes(10)).stopWithSavepoint(savepointDirectory);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void startsTtlAtRestoreWhenHintIsAdded(BackendType backend) throws Exception {
        try (ClockedJob job = startJob(new ClockedJob(backend), new RunConfig(NO_HINT, 1))) {
            job.insertRow("ev", 1, "kept", 1).insertRow("ev", 2, "gone", 1);
            job.drainAndAdvanceClock(ofHours(100)).stopWithSavepoint(savepointDirectory);

            startJob(job, new RunConfig("1h", 1)).drainAndAdvanceClock(ofMinutes(50));
            job.insertRow("ev", 1, "kept", 2)
                    .insertRow("dim", 0, "kept", 9)
                    .drainAndAdvanceClock(ofHours(3));
            job.insertRow("ev", 2, "gone", 2).insertRow("dim", 0, "gone", 9);

            assertThat(job.collectTable())
                    .contains("join, kept, 1, 9", "aggregate, kept, 3, 1", "top, kept, 1, 2")
                    .doesNotContain("first, kept, 2, 1")
                    .contains("first, gone, 2, 2", "aggregate, gone, 2, 1")
                    .doesNotContain("join, gone, 1, 9");
        }
    }

    @ParameterizedTest
    @EnumSource
    void measuresChangedTtlFromLastWrite(BackendType backend) throws Exception {
        try (ClockedJob job = startJob(new ClockedJob(backend), new RunConfig("1h", 1))) {
            job.insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 2, "b", 1)
                    .stopWithSavepoint(savepointDirectory);

            startJob(job, new RunConfig("1d", 1))
                    .drainAndAdvanceClock(ofHours(20))
                    .insertRow("ev", 1, "a", 2)
                    .stopWithSavepoint(savepointDirectory);
            startJob(job, new RunConfig("2h", 1))
                    .insertRow("ev", 3, "a", 4)
                    .insertRow("ev", 2, "b", 4);

            assertThat(job.collectTable()).contains("aggregate, a, 7, 2", "aggregate, b, 4, 1");
        }
    }

    private static ClockedJob startJob(ClockedJob job, RunConfig run) throws Exception {
        boolean hinted = !run.ttl().equals(NO_HINT);
        return job.withPlugin(hinted)
                .setOption("parallelism.default", String.valueOf(run.parallelism()))
                .startQuery(QUERY.formatted(hinted ? "/*+ STATE_TTL('" + run.ttl() + "') */" : ""));
    }

    /** Inserts rows that access the state of all previous rounds, in each operator. */
    private static void insertRows(ClockedJob job, int round) {
        for (int key = 0; key < KEY_COUNT; key++) {
            job.insertRow("ev", 10 * key + round % 3, "k" + key, (5 * round + key) % 7);
            job.insertRow("dim", 0, "k" + key, round);
        }
    }
}
