// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.types.Row;

/**
 * The input and output of a job in this JVM: the rows that a test sends, and the changes that the
 * job emits.
 */
final class InMemoryChannel {
    // Reserved keys that mark a row as a control message.
    static final String WATERMARK_KEY = "#watermark";
    static final String IDLE_KEY = "#idle";

    private static final Map<String, InMemoryChannel> CHANNELS = new ConcurrentHashMap<>();

    final List<String> output = Collections.synchronizedList(new ArrayList<>());

    private final Queue<Object> input = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Void> availability = new CompletableFuture<>();

    static InMemoryChannel getOrCreateChannel(String name) {
        return CHANNELS.computeIfAbsent(name, key -> new InMemoryChannel());
    }

    static void removeChannel(String name) {
        CHANNELS.remove(name);
    }

    record Event(Row row, long timestampMillis) {}

    /**
     * Enqueues an {@link Event} to emit, or a {@link Runnable} to run after all previous events are
     * emitted.
     */
    void addInput(Object element) {
        input.add(element);
        availability.complete(null);
    }

    Object pollInput() {
        return input.poll();
    }

    CompletableFuture<Void> getAvailabilityFuture() {
        if (availability.isDone()) {
            availability = new CompletableFuture<>();
        }
        return input.isEmpty() ? availability : CompletableFuture.completedFuture(null);
    }

    /** Appends {@code changes} to the output of the channel {@code name}. */
    static DataStreamSink<?> attachSink(DataStream<Row> changes, String name) {
        return changes.map(
                        change -> getOrCreateChannel(name).output.add(change.toString()),
                        Types.BOOLEAN)
                .sinkTo(new DiscardingSink<>());
    }

    /** Forwards the rows and control messages of one table. */
    static final class TableFilterOperator extends AbstractStreamOperator<Row>
            implements OneInputStreamOperator<Row, Row> {
        private static final long serialVersionUID = 1L;
        private final String table;

        TableFilterOperator(String table) {
            this.table = table;
        }

        @Override
        public void processElement(StreamRecord<Row> record) {
            Object key = record.getValue().getField(2);
            if (!table.equals(record.getValue().getField(0))) {
                return;
            }
            output.emitWatermarkStatus(
                    IDLE_KEY.equals(key) ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
            if (WATERMARK_KEY.equals(key)) {
                output.emitWatermark(new Watermark(record.getTimestamp()));
            } else if (!IDLE_KEY.equals(key)) {
                output.collect(record);
            }
        }
    }
}
