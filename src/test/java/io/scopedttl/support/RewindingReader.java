// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;

/**
 * A source reader whose only state is the index of its next row, so it rewinds with the job to a
 * checkpoint.
 */
public abstract class RewindingReader<T> implements SingleReaderSource.Reader<T> {
    /** The index of the next row to emit. */
    protected int position;

    private final long pollIntervalMillis;

    /** Creates a reader that Flink polls again {@code pollIntervalMillis} after it had no row. */
    protected RewindingReader(long pollIntervalMillis) {
        this.pollIntervalMillis = pollIntervalMillis;
    }

    @Override
    public final CompletableFuture<Void> isAvailable() {
        return new CompletableFuture<Void>()
                .completeOnTimeout(null, pollIntervalMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public final List<NumberSequenceSplit> snapshotState(long checkpointId) {
        return List.of(new NumberSequenceSplit("remaining", position, Integer.MAX_VALUE));
    }

    @Override
    public final void addSplits(List<NumberSequenceSplit> splits) {
        position = (int) splits.getFirst().from();
    }
}
