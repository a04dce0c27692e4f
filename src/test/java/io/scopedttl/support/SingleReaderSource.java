// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * An unbounded source. A SourceFunction would be shorter, but its package differs in Flink 1.20.
 */
public interface SingleReaderSource<T>
        extends Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    /**
     * Provides the enumerator and serializers that every source needs. The reader never requests a
     * split.
     */
    NumberSequenceSource DELEGATE = new NumberSequenceSource(0, 0);

    @Override
    default Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    default SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context) {
        return DELEGATE.createEnumerator(context);
    }

    @Override
    default SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context,
            Collection<NumberSequenceSplit> splits) {
        return createEnumerator(context);
    }

    @Override
    default SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
        return DELEGATE.getSplitSerializer();
    }

    @Override
    default SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
            getEnumeratorCheckpointSerializer() {
        return DELEGATE.getEnumeratorCheckpointSerializer();
    }

    /** A reader with no resources to open or close, and by default no state. */
    interface Reader<T> extends SourceReader<T, NumberSequenceSplit> {
        @Override
        default void start() {}

        @Override
        default List<NumberSequenceSplit> snapshotState(long checkpointId) {
            return List.of();
        }

        @Override
        default void addSplits(List<NumberSequenceSplit> splits) {}

        @Override
        default void notifyNoMoreSplits() {}

        @Override
        default void close() {}
    }
}
