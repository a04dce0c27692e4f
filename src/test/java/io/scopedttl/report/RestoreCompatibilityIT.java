// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.RestoreCompatibility.Compatibility;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Verifies the savepoint compatibility that a report diff predicts against a real restore. */
class RestoreCompatibilityIT {
    private static final String ONE_HOUR_HINT = "/*+ STATE_TTL('1h') */";
    private static final String SUM_QUERY = "SELECT %s k, SUM(v) FROM ev GROUP BY k";
    private static final String JOIN_QUERY = "SELECT %s e.k, d.v FROM ev e JOIN dim d ON e.k = d.k";
    private static final String DUPLICATE_SUM_QUERY =
            "SELECT " + ONE_HOUR_HINT + " k, SUM(v) FROM ev GROUP BY k UNION ALL " + SUM_QUERY;

    @TempDir Path savepoints;

    static Stream<Arguments> createCases() {
        return Stream.of(BackendType.values()).flatMap(RestoreCompatibilityIT::createBackendCases);
    }

    private static Stream<Arguments> createBackendCases(BackendType backend) {
        String sum = SUM_QUERY.formatted(ONE_HOUR_HINT);
        return Stream.of(
                Arguments.of(backend, SUM_QUERY.formatted(""), sum, Compatibility.RESTORES),
                Arguments.of(
                        backend,
                        JOIN_QUERY.formatted(ONE_HOUR_HINT),
                        JOIN_QUERY.formatted("/*+ STATE_TTL('2d', 'd' = '0') */"),
                        Compatibility.RESTORES),
                Arguments.of(
                        backend,
                        sum.replace("GROUP", "WHERE v > 0 GROUP"),
                        sum.replace("GROUP", "WHERE v > 1 GROUP"),
                        Compatibility.RESTORES),
                Arguments.of(
                        backend,
                        sum,
                        sum.replace("SUM(v)", "SUM(v), COUNT(*)"),
                        Compatibility.FAILS),
                Arguments.of(
                        backend,
                        JOIN_QUERY.formatted(ONE_HOUR_HINT),
                        JOIN_QUERY.formatted(ONE_HOUR_HINT).replace("d.v", "d.v, d.id"),
                        Compatibility.FAILS),
                Arguments.of(
                        backend,
                        sum,
                        "SELECT s, COUNT(*) FROM ("
                                + sum
                                + ") t(k, s) GROUP BY s UNION ALL SELECT v, 1 FROM dim",
                        Compatibility.FAILS),
                Arguments.of(
                        backend,
                        DUPLICATE_SUM_QUERY.formatted(ONE_HOUR_HINT),
                        DUPLICATE_SUM_QUERY.formatted("/*+ STATE_TTL('2h') */"),
                        Compatibility.RESTORES));
    }

    @ParameterizedTest
    @MethodSource("createCases")
    void predictsOutcomeOfRealRestore(
            BackendType backend, String oldQuery, String newQuery, Compatibility expected)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            ReportDiff diff =
                    ReportDiff.compareReports(
                            job.createReport(oldQuery),
                            job.createReport(newQuery),
                            Target.of(
                                    "2.3",
                                    backend == BackendType.HEAP
                                            ? Target.Backend.HASHMAP
                                            : Target.Backend.ROCKSDB));
            job.startQuery(oldQuery)
                    .insertRow("ev", 1, "a", 5)
                    .insertRow("dim", 1, "a", 5)
                    .stopWithSavepoint(savepoints);
            Throwable failure =
                    Assertions.catchThrowable(() ->
                            job.startQuery(newQuery)
                                    .insertRow("ev", 2, "a", 5)
                                    .insertRow("dim", 2, "a", 5)
                                    .collectChanges());
            assertThat(failure == null ? Compatibility.RESTORES : Compatibility.FAILS)
                    .as("restore result, with exception %s", failure)
                    .isEqualTo(expected);
            assertThat(diff.getCompatibilities().get(0).getCompatibility())
                    .as("%s", diff)
                    .isEqualTo(expected);
        }
    }

    @Test
    void restoresButMisinterpretsStateOfOtherFunctionWithSameTypes() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            String sum = SUM_QUERY.formatted(ONE_HOUR_HINT);
            String max = sum.replace("SUM", "MAX");
            ReportDiff diff =
                    ReportDiff.compareReports(
                            job.createReport(sum), job.createReport(max), Target.DEFAULT);
            assertThat(diff.getCompatibilities().get(0).getCompatibility())
                    .isEqualTo(Compatibility.UNCERTAIN);
            job.startQuery(sum)
                    .insertRow("ev", 1, "a", 5)
                    .insertRow("ev", 1, "a", 5)
                    .stopWithSavepoint(savepoints);
            assertThat(job.startQuery(max).insertRow("ev", 1, "a", 1).collectTable())
                    .containsExactly("a, 10");
        }
    }
}
