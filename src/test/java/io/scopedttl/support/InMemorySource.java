// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.types.Row;

/** Emits the input of an in-memory channel. */
record InMemorySource(String channelName) implements SingleReaderSource<Row> {
    @Override
    public SourceReader<Row, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new ChannelReader(InMemoryChannel.getOrCreateChannel(channelName));
    }

    private record ChannelReader(InMemoryChannel channel) implements Reader<Row> {
        @Override
        public InputStatus pollNext(ReaderOutput<Row> out) {
            Object element = channel.pollInput();
            if (element instanceof Runnable action) {
                action.run();
            } else if (element instanceof InMemoryChannel.Event event) {
                out.collect(event.row(), event.timestampMillis());
            }
            return element == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return channel.getAvailabilityFuture();
        }
    }
}
