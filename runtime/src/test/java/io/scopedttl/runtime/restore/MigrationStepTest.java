// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.state.HeapStateFixture;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.junit.jupiter.api.Test;

class MigrationStepTest {
    private static final KeyGroupRange RANGE = KeyGroupRange.of(0, 9);

    private final MigrationStep step = new MigrationStep(new StepParameters(Map.of()), RANGE);

    @Test
    void resumesAfterLastScannedKey() throws Exception {
        step.advanceScan(4, new byte[] {4, 7});
        MigrationStep restored = saveAndRestore(1, RANGE).get(0);
        assertThat(restored.id).isEqualTo(step.id);
        assertThat(isAheadOfScan(restored, 3, 9)).isFalse();
        assertThat(isAheadOfScan(restored, 4, 7)).isFalse();
        assertThat(isAheadOfScan(restored, 4, 8)).isTrue();
        assertThat(isAheadOfScan(restored, 4, 200)).isTrue();
        assertThat(isAheadOfScan(restored, 5, 0)).isTrue();
    }

    @Test
    void keepsProgressWhenScanRestarts() {
        step.advanceScan(4, new byte[] {4, 7});
        step.advanceScan(4, new byte[] {4, 1});
        step.advanceScan(2, MigrationStep.NO_KEY);
        assertThat(isAheadOfScan(step, 4, 7)).isFalse();
    }

    @Test
    void restoresOnlyUnfinishedKeyGroupsOfSubtask() throws Exception {
        step.advanceScan(4, MigrationStep.NO_KEY);
        step.finishKeyGroup(3);
        assertThat(saveAndRestore(1, KeyGroupRange.of(0, 3))).isEmpty();

        MigrationStep restored = saveAndRestore(1, KeyGroupRange.of(6, 12)).get(0);
        assertThat(restored.getFirstKeyGroup()).isEqualTo(6);
        assertThat(isAheadOfScan(restored, 9, 0)).isTrue();
        assertThat(isAheadOfScan(restored, 10, 0)).isFalse();
    }

    @Test
    void ignoresStepsThatStockFlinkCopiedIntoLaterCheckpoint() throws Exception {
        assertThat(saveAndRestore(2, RANGE)).isEmpty();
    }

    @Test
    void writesNoUnionStateWithoutSteps() throws Exception {
        OperatorStateBackend backend = HeapStateFixture.createOperatorStateBackend();
        MigrationStep.saveSteps(backend, 1, List.of(step));
        MigrationStep.saveSteps(backend, 2, List.of());
        assertThat(backend.getRegisteredStateNames()).isEmpty();
    }

    private static boolean isAheadOfScan(MigrationStep step, int keyGroup, int keyByte) {
        return step.isAheadOfScan(keyGroup, () -> new byte[] {(byte) keyGroup, (byte) keyByte});
    }

    /** Saves {@code step} in checkpoint 1, and restores that as {@code checkpointId}. */
    private List<MigrationStep> saveAndRestore(long checkpointId, KeyGroupRange range)
            throws Exception {
        OperatorStateBackend backend = HeapStateFixture.createOperatorStateBackend();
        MigrationStep.saveSteps(backend, 1, List.of(step));
        return MigrationStep.readAndRemoveSteps(backend, checkpointId, range);
    }
}
