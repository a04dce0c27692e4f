// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that a join retracts only what it has emitted, and the state that this requires. */
class JoinRetractionsIT {
    private static final int ROW_COUNT = 1000;
    private static final String QUERY =
            "SELECT /*+ STATE_TTL('%s') */ a.id, e.id FROM %s a JOIN ev e ON a.k = e.k";

    @TempDir Path savepoints;

    @TestFactory
    List<DynamicTest> runsScenarios() {
        return Scenario.createTests("join-retractions", savepoints);
    }

    @Test
    void onlyRetractingInputsAddStateWhichExpiresOneRetentionLater() throws Exception {
        try (ClockedJob appending = startJobWithRows("dim");
                ClockedJob retracting = startJobWithRows("cdc")) {
            long rowBytes = appending.getStateSizeBytes();
            assertThat(retracting.getStateSizeBytes()).isGreaterThan(rowBytes * 3 / 2);
            appending.advanceClock(Duration.ofMinutes(70)).awaitStateSizeBelow(rowBytes / 10.0);
            retracting.advanceClock(Duration.ofMinutes(140)).awaitStateSizeBelow(rowBytes / 10.0);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 0", "false, RAND_INTEGER(1)", "true, RAND_INTEGER(1)"})
    void stateDoesNotGrowWithTheNumberOfUpdates(boolean isMultiJoin, String offset)
            throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.setOption("table.optimizer.multi-join.enabled", String.valueOf(isMultiJoin))
                    .startQuery(
                            "SELECT /*+ STATE_TTL('1h') */ c.v, u.v, d.v FROM (SELECT id + %s id, k, v FROM cdc) c LEFT JOIN ups u ON c.k = u.k AND c.id < u.id LEFT JOIN dim d ON c.k = d.k"
                                    .formatted(offset));
            long initialBytes =
                    job.insertRow("cdc", 1, "a", 0)
                            .drainAndAdvanceClock(Duration.ZERO)
                            .getStateSizeBytes();
            for (int v = 0; v < ROW_COUNT; v++) {
                job.sendRow(RowKind.UPDATE_BEFORE, "cdc", 1, "a", v)
                        .sendRow(RowKind.UPDATE_AFTER, "cdc", 1, "a", v + 1);
            }
            assertThat(job.collectTable()).containsExactly(ROW_COUNT + ", null, null");
            assertThat(job.getStateSizeBytes()).isLessThan(initialBytes + ROW_COUNT);
        }
    }

    @ParameterizedTest
    @EnumSource
    void auxiliaryEntriesExpireUnderFormerRetentionAfterChangeToNever(BackendType backend)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            addRows(job.startQuery(QUERY.formatted("1h", "cdc")), "cdc");
            long expiringBytes = job.getStateSizeBytes();
            job.stopWithSavepoint(savepoints).startQuery(QUERY.formatted("0", "cdc"));
            job.drainAndAdvanceClock(Duration.ofMinutes(180))
                    .awaitStateSizeBelow(expiringBytes * 0.6);
        }
    }

    private static ClockedJob startJobWithRows(String table) throws Exception {
        return addRows(
                new ClockedJob(BackendType.HEAP).startQuery(QUERY.formatted("1h", table)), table);
    }

    private static ClockedJob addRows(ClockedJob job, String table) throws Exception {
        for (int id = 0; id < ROW_COUNT; id++) {
            job.insertRow(table, id, "k" + id, 0).insertRow("ev", id, "k" + id, 0);
        }
        return job.drainAndAdvanceClock(Duration.ZERO);
    }
}
