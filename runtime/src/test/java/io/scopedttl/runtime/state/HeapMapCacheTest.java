// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.cleanup.HeapSweeper;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.util.concurrent.FutureUtils;
import org.junit.jupiter.api.Test;

class HeapMapCacheTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @Test
    void removesAnEmptiedMapWhenTheKeyChanges() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.put("a", "1");
        state.remove("a");
        fixture.setKey(1);
        state.put("b", "2");
        state.remove("b");
        fixture.setKey(2);
        state.put("c", "3");

        assertThat(((HeapKeyedStateBackend<?>) fixture.context.backend).numKeyValueStateEntries())
                .isOne();
        fixture.setKey(1);
        assertThat(state.isEmpty()).isTrue();
    }

    @Test
    void keepsAWriteAfterTheSweeperHasRemovedTheCachedMap() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.put("a", "1");
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;
        HeapSweeper sweeper = new HeapSweeper(state, fixture.context, () -> false);
        sweeper.runSlice();
        state.put("b", "2");
        fixture.setKey(2);
        state.put("c", "3");
        fixture.setKey(1);

        assertThat(state.getAllEntries()).isEqualTo(Map.of("b", "2"));
    }

    @Test
    void doesNotWriteToAMapThatASnapshotShares() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.put("a", "1");
        long expectedBytes = finishSnapshot(startSnapshot());

        RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot = startSnapshot();
        state.put("b", "2");

        assertThat(finishSnapshot(snapshot)).isEqualTo(expectedBytes);
        assertThat(finishSnapshot(startSnapshot())).isGreaterThan(expectedBytes);
    }

    private RunnableFuture<SnapshotResult<KeyedStateHandle>> startSnapshot() throws Exception {
        RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot =
                ((HeapKeyedStateBackend<?>) fixture.context.backend)
                        .snapshot(
                                1,
                                1,
                                new MemCheckpointStreamFactory(1 << 20),
                                CheckpointOptions.forCheckpointWithDefaultLocation());
        fixture.store.onSnapshotStarted();
        return snapshot;
    }

    private static long finishSnapshot(RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot)
            throws Exception {
        return FutureUtils.runIfNotDoneAndGet(snapshot).getStateSize();
    }
}
