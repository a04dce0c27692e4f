// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.state.HeapStateFixture;
import java.util.List;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.junit.jupiter.api.Test;

class KeyGroupWatermarksTest {
    @Test
    void keepsWatermarksOfOverlappingSubtasks() {
        KeyGroupWatermarks watermarks =
                new KeyGroupWatermarks(
                        List.of(
                                new long[] {0, 3, 10},
                                new long[] {4, 7, 20},
                                new long[] {8, 11, 30}),
                        KeyGroupRange.of(3, 7));

        assertThat(watermarks.getAll()).containsExactly(10L, 20L);
        assertThat(watermarks.getOrDefault(3, -1)).isEqualTo(10);
        assertThat(watermarks.getOrDefault(4, -1)).isEqualTo(20);
    }

    @Test
    void savesWatermarkOnlyInUnalignedSnapshot() throws Exception {
        OperatorStateBackend backend = HeapStateFixture.createOperatorStateBackend();
        KeyGroupRange range = KeyGroupRange.of(0, 3);
        CheckpointOptions aligned = CheckpointOptions.forCheckpointWithDefaultLocation();

        KeyGroupWatermarks.saveWatermark(backend, range, 10, aligned);
        assertThat(backend.getRegisteredStateNames()).isEmpty();
        KeyGroupWatermarks.saveWatermark(backend, range, 20, aligned.toUnaligned());
        assertThat(KeyGroupWatermarks.readAndRemove(backend, range).getAll()).containsExactly(20L);
        assertThat(backend.getRegisteredStateNames()).isEmpty();
    }
}
