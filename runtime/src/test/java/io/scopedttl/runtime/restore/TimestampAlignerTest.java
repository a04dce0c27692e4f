// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.restore.StepParameters.Name;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.HeapStateFixture;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.time.EventTime;
import java.util.Map;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.junit.jupiter.api.Test;

class TimestampAlignerTest {
    private static final long SNAPSHOT_TIME = HeapStateFixture.LIFETIME_MILLIS;
    private static final long RESTORE_TIME = 20_000;
    private static final KeyGroupRange RANGE = KeyGroupRange.of(0, 0);

    @Test
    void dropsEntriesThatHadExpiredUnderShorterRetention() throws Exception {
        TimestampAligner aligner = createAligner("1h", RefreshPolicy.NONE, "value", 1);

        assertThat(aligner.alignTimestamp(1023)).isEqualTo(ExpiringState.NO_TIMESTAMP);
        assertThat(aligner.alignTimestamp(1024)).isEqualTo(1024);
    }

    @Test
    void movesLaggingTimestampToEndOfOldEpochWhenEpochsShrink() throws Exception {
        assertThat(createAligner("2s", RefreshPolicy.LOOKUP, "value", 1).alignTimestamp(2050))
                .isEqualTo(3071);
        assertThat(createAligner("2s", RefreshPolicy.NONE, "value", 1).alignTimestamp(2050))
                .isEqualTo(2050);
    }

    @Test
    void assignsRestoreTimeToFutureAndEarliestTimestamps() throws Exception {
        TimestampAligner aligner = createAligner("1h", RefreshPolicy.NONE, "value", 2);

        assertThat(aligner.alignTimestamp(RESTORE_TIME + 1)).isEqualTo(RESTORE_TIME);
        assertThat(aligner.alignTimestamp(EventTime.EARLIEST)).isEqualTo(RESTORE_TIME);
    }

    @Test
    void dropsOwnStateAfterStockFlinkHasRun() throws Exception {
        assertThat(
                        createAligner("1h", RefreshPolicy.NONE, "scoped-ttl-own", 1)
                                .alignTimestamp(5000))
                .isEqualTo(5000);
        assertThat(
                        createAligner("1h", RefreshPolicy.NONE, "scoped-ttl-own", 2)
                                .alignTimestamp(5000))
                .isEqualTo(ExpiringState.NO_TIMESTAMP);
    }

    @Test
    void isRedundantOnlyIfNewScheduleDropsSameEntriesAndNoTimestampLags() throws Exception {
        ExpirySchedule schedule = new ExpirySchedule(2000);
        long expiryTime = schedule.getExpiryTime(1023);
        TimestampAligner aligner = createAligner("2s", RefreshPolicy.NONE, "value", 1);
        assertThat(aligner.isRedundant(schedule, expiryTime)).isTrue();
        assertThat(aligner.isRedundant(schedule, expiryTime - 1)).isFalse();
        assertThat(
                        createAligner("2s", RefreshPolicy.LOOKUP, "value", 1)
                                .isRedundant(schedule, expiryTime))
                .isFalse();
        assertThat(
                        createAligner("2s", RefreshPolicy.NONE, "value", 2)
                                .isRedundant(schedule, expiryTime))
                .isFalse();
    }

    /** Writes the metadata of checkpoint 1, and restores it as {@code restoredCheckpointId}. */
    private static TimestampAligner createAligner(
            String newTtl, RefreshPolicy policy, String stateName, long restoredCheckpointId)
            throws Exception {
        OperatorStateBackend backend = HeapStateFixture.createOperatorStateBackend();
        HeapStateFixture before = new HeapStateFixture();
        before.createValueState(stateName);
        before.now = SNAPSHOT_TIME;
        new TtlRestoreMetadata(backend, 0, RANGE)
                .writeMetadata(
                        before.store, 1, CheckpointOptions.forCheckpointWithDefaultLocation());

        HeapStateFixture after =
                new HeapStateFixture(
                        HeapStateFixture.createSettings(
                                OperatorKind.GROUP_AGGREGATE,
                                KeepAlivePolicy.NEVER,
                                Retention.parse(newTtl)));
        after.refreshPolicy = policy;
        ExpiringState state = after.createValueState(stateName);
        TtlRestoreMetadata metadata = new TtlRestoreMetadata(backend, restoredCheckpointId, RANGE);
        StepParameters parameters =
                new StepParameters(Map.of())
                        .put(Name.SNAPSHOT_TIME, metadata.getSnapshotTimeMillis(0))
                        .put(Name.MAX_TIMESTAMP, RESTORE_TIME)
                        .put(Name.LATEST_ACCESS_TIME, metadata.getLatestAccessTime(RESTORE_TIME));
        parameters.setFlag(Name.PROCESSING_TIME, true);
        TimestampAligner.addParameters(parameters, state, metadata.getPreviousSchedule(state));
        return new TimestampAligner(state.name, parameters);
    }
}
