// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import io.scopedttl.support.RewindingReader;
import io.scopedttl.support.RowCounts;
import io.scopedttl.support.SingleReaderSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.types.Row;

/** The source and the sink of a job in this JVM. Both roll back to a checkpoint with the job. */
final class ReplayableConnector {
    static final Map<String, ReplayableConnector> BY_NAME = new ConcurrentHashMap<>();

    volatile int rowLimit;
    volatile int emittedCount;

    /** The count of each result row at the last snapshot. */
    volatile Map<String, Integer> table = Map.of();

    /** Emits the integers from 0 up to {@code rowLimit}, exclusive. */
    record Source(String name) implements SingleReaderSource<Integer> {
        @Override
        public SourceReader<Integer, NumberSequenceSplit> createReader(
                SourceReaderContext context) {
            return new SequenceReader(BY_NAME.get(name));
        }
    }

    private static final class SequenceReader extends RewindingReader<Integer> {
        private static final int POLL_INTERVAL_MILLIS = 2;

        private final ReplayableConnector replay;

        SequenceReader(ReplayableConnector replay) {
            super(POLL_INTERVAL_MILLIS);
            this.replay = replay;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Integer> out) {
            while (position < replay.rowLimit) {
                out.collect(position++);
            }
            replay.emittedCount = position;
            return InputStatus.NOTHING_AVAILABLE;
        }
    }

    /** Materializes the changelog as a table. */
    static final class Sink implements MapFunction<Row, Boolean>, CheckpointedFunction {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final RowCounts<String> table = new RowCounts<>();
        private transient ListState<Map<String, Integer>> tableState;

        Sink(String name) {
            this.name = name;
        }

        @Override
        public Boolean map(Row change) {

            String row = change.getField(0) + " " + change.getField(1) + " " + change.getField(2);
            table.applyChange(change.getKind(), row);
            return true;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            tableState.update(List.of(table.counts()));
            BY_NAME.get(name).table = new TreeMap<>(table.counts());
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            tableState =
                    context.getOperatorStateStore()
                            .getListState(
                                    new ListStateDescriptor<>(
                                            "table", Types.MAP(Types.STRING, Types.INT)));
            tableState.get().forEach(table.counts()::putAll);
        }
    }
}
