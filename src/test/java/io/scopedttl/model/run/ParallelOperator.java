// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.model.run.InputSchedule.Delivery;
import io.scopedttl.runtime.output.RefreshRecords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.OutputTag;

/** The subtasks of a node, and the routing of their output to the consumers' subtasks. */
final class ParallelOperator {
    final OperatorNode node;
    final int parallelism;
    final List<Subtask> subtasks = new ArrayList<>();

    private final ExecutionTrace trace;
    private final boolean isTraced;
    private final TypeSerializer<Object> serializer;
    private final List<Edge> edges = new ArrayList<>();

    /** The last watermark of each channel, per subtask and input. */
    private final Map<InputPort, Map<Channel, Long>> watermarks = new HashMap<>();

    /** The schedule to follow, or null to process each element on arrival. */
    private final InputSchedule schedule;

    private final List<Delivery> pendingDeliveries = new ArrayList<>();

    /** True once the input of a step has not been equivalent to the schedule's. */
    private boolean hasLeftSchedule;

    /** The producer, if it is the local phase of an aggregate, and otherwise null. */
    private ParallelOperator localPhase;

    private boolean isProcessingRefresh;

    /** {@code outputTag} is null for the main output. */
    private record Edge(
            ParallelOperator consumer,
            int inputIndex,
            StreamPartitioner<Object> partitioner,
            OutputTag<?> outputTag) {}

    private record InputPort(int subtaskIndex, int inputIndex) {}

    private record Channel(ParallelOperator producer, int subtaskIndex) {}

    ParallelOperator(
            OperatorNode node, int jobParallelism, ExecutionTrace trace, InputSchedule schedule) {
        this.schedule = schedule;
        this.node = node;
        this.trace = trace;
        parallelism = node.vertex().getParallelism() == 1 ? 1 : jobParallelism;
        isTraced =
                node.isKeyed()
                        || node.isSink()
                        || node.isDataStreamOutput()
                        || node.getName().startsWith("Local");
        serializer = node.config().getTypeSerializerOut(Subtask.CLASS_LOADER);
    }

    @SuppressWarnings("unchecked")
    void connectConsumer(StreamEdge streamEdge, ParallelOperator consumer) {
        Edge edge =
                new Edge(
                        consumer,
                        OperatorNode.getInputIndex(streamEdge),
                        (StreamPartitioner<Object>) streamEdge.getPartitioner(),
                        streamEdge.getOutputTag());
        edges.add(edge);
        if (node.getName().equals("LocalGroupAggregate")) {
            consumer.localPhase = this;
        }
        for (int sourceIndex = 0; sourceIndex < parallelism; sourceIndex++) {
            for (int targetIndex : getTargetSubtasks(edge, sourceIndex)) {
                consumer.watermarks
                        .computeIfAbsent(
                                new InputPort(targetIndex, edge.inputIndex),
                                port -> new HashMap<>())
                        .put(new Channel(this, sourceIndex), Long.MIN_VALUE);
            }
        }
    }

    void emitRecord(int sourceIndex, OutputTag<?> outputTag, StreamRecord<Object> record)
            throws Exception {
        Object row = record.getValue();
        boolean isRefresh = RefreshRecords.isRefresh(record);
        if (node.isKeyed() && outputTag == null && !isRefresh) {
            trace.recordRow(
                    node,
                    ExecutionTrace.OUTPUT_INDEX,
                    isProcessingRefresh,
                    () -> serializer.copy(row));
        }
        for (Edge edge : edges) {
            if (!Objects.equals(edge.outputTag, outputTag)) {
                continue;
            }
            if (isRefresh
                    && (edge.consumer.node.isSink() || edge.consumer.node.isDataStreamOutput())) {
                throw new IllegalStateException(
                        "A refresh record leaves the job at " + edge.consumer.node);
            }
            // Instances of different RowData classes are never equal, so a row's class affects
            // state.
            Object copy = isForward(edge) ? serializer.copy(row) : copyBySerialization(row);
            edge.consumer.receiveElement(
                    new Delivery(
                            selectTargetSubtask(edge, sourceIndex, record),
                            edge.inputIndex,
                            record.copy(copy),
                            serializer));
        }
    }

    private void receiveElement(Delivery delivery) throws Exception {
        if (followsSchedule()) {
            pendingDeliveries.add(delivery);
        } else {
            processDelivery(delivery);
        }
    }

    private boolean followsSchedule() {
        return schedule != null && isTraced && !node.isSink() && !trace.isRecordingPaused;
    }

    /** Processes the input of the current step, once all producers have completed that step. */
    void completeStep() throws Exception {
        if (followsSchedule()) {
            List<Delivery> recorded = schedule.copyDeliveries(node, trace.currentStep);
            // A hinted local phase may split the accumulator of a key in two, and a mini-batch of
            // the next phase can end between them. The operator models check their sum.
            boolean isEquivalent =
                    (localPhase != null && !localPhase.hasLeftSchedule)
                            || InputSchedule.areEquivalent(node, recorded, pendingDeliveries);
            hasLeftSchedule |= !isEquivalent;
            for (Delivery delivery : isEquivalent ? recorded : pendingDeliveries) {
                processDelivery(delivery);
            }
            pendingDeliveries.clear();
        }
        for (int i = 0; i < subtasks.size(); i++) {
            if (subtasks.get(i).hasBatchSize(0)) {
                recordDelivery(Delivery.createBatchEnd(i));
            }
        }
    }

    private void recordDelivery(Delivery delivery) {
        if (isTraced && !trace.isRecordingPaused) {
            trace.getSchedule().recordDelivery(node, trace.currentStep, delivery);
        }
    }

    private void processDelivery(Delivery delivery) throws Exception {
        StreamElement element = delivery.element();
        if (element == null) {
            subtasks.get(delivery.subtaskIndex()).finishBatch();
        } else if (element.isWatermark()) {
            recordDelivery(delivery);
            subtasks.get(delivery.subtaskIndex())
                    .processElement(delivery.inputIndex(), element.asWatermark());
        } else {
            processRecord(delivery, element.asRecord());
        }
    }

    private void processRecord(Delivery delivery, StreamRecord<Object> record) throws Exception {
        boolean isRefresh = RefreshRecords.isRefresh(record);
        if (isTraced) {
            trace.recordRow(
                    node,
                    delivery.inputIndex(),
                    isRefresh,
                    () -> delivery.serializer().copy(record.getValue()));
        }
        if (node.isSink()) {
            return;
        }
        // The operator may overwrite the row's kind.
        Delivery unmodifiedDelivery = isTraced ? delivery.createCopy() : delivery;
        Subtask subtask = subtasks.get(delivery.subtaskIndex());
        long restoredRowCount = subtask.getRestoredRowCount();
        boolean isRepeatable = isRefresh && RefreshRecords.isRepeatable(record);
        isProcessingRefresh = isRefresh;
        subtask.processElement(delivery.inputIndex(), record);
        isProcessingRefresh = false;
        // Where stock Flink would get the row again, a join may take a keep-alive for that update.
        if (isTraced && isRepeatable && subtask.getRestoredRowCount() > restoredRowCount) {
            trace.replaceLastRefreshByUpdate(node, delivery.serializer());
        }
        if (!isRefresh) {
            if (subtask.hasBatchSize(1)) {
                recordDelivery(Delivery.createBatchEnd(delivery.subtaskIndex()));
            }
            recordDelivery(unmodifiedDelivery);
        }
    }

    void emitWatermark(int sourceIndex, Watermark watermark) throws Exception {
        for (Edge edge : edges) {
            if (!edge.consumer.node.isSink()) {
                for (int targetIndex : getTargetSubtasks(edge, sourceIndex)) {
                    edge.consumer.receiveWatermark(
                            new InputPort(targetIndex, edge.inputIndex),
                            new Channel(this, sourceIndex),
                            watermark);
                }
            }
        }
    }

    /**
     * Forwards a watermark. Between tasks, an input's watermark is the minimum over its channels,
     * and never decreases.
     */
    private void receiveWatermark(InputPort port, Channel channel, Watermark watermark)
            throws Exception {
        if (!node.config().isChainStart()) {
            receiveElement(new Delivery(port.subtaskIndex, port.inputIndex, watermark, null));
            return;
        }
        Map<Channel, Long> channels = watermarks.get(port);
        long before = Collections.min(channels.values());
        channels.merge(channel, watermark.getTimestamp(), Math::max);
        long after = Collections.min(channels.values());
        if (after > before) {
            receiveElement(
                    new Delivery(port.subtaskIndex, port.inputIndex, new Watermark(after), null));
        }
    }

    private static boolean isForward(Edge edge) {
        return edge.partitioner instanceof ForwardPartitioner;
    }

    private static int[] getTargetSubtasks(Edge edge, int sourceIndex) {
        return isForward(edge)
                ? new int[] {sourceIndex}
                : IntStream.range(0, edge.consumer.parallelism).toArray();
    }

    private static int selectTargetSubtask(
            Edge edge, int sourceIndex, StreamRecord<Object> record) {
        if (edge.partitioner instanceof KeyGroupStreamPartitioner<?, ?> keyPartitioner) {
            keyPartitioner.configure(edge.consumer.node.getKeyGroupCount());
            SerializationDelegate<StreamRecord<Object>> delegate =
                    new SerializationDelegate<>(null);
            delegate.setInstance(record);
            edge.partitioner.setup(edge.consumer.parallelism);
            return edge.partitioner.selectChannel(delegate);
        }
        return isForward(edge) ? sourceIndex : 0;
    }

    private Object copyBySerialization(Object row) throws IOException {
        DataOutputSerializer bytes = new DataOutputSerializer(64);
        serializer.serialize(row, bytes);
        return serializer.deserialize(new DataInputDeserializer(bytes.wrapAsByteBuffer()));
    }

    Output<StreamRecord<Object>> createOutput(int subtask) {
        @SuppressWarnings("unchecked")
        Output<StreamRecord<Object>> output =
                Stubs.createProxy(
                        Output.class,
                        (proxy, method, arguments) -> {
                            if (arguments != null) {
                                forwardElement(subtask, arguments);
                            }
                            return null;
                        });
        return output;
    }

    @SuppressWarnings("unchecked")
    private void forwardElement(int sourceIndex, Object[] arguments) {
        Object element = arguments[arguments.length - 1];
        OutputTag<?> outputTag = arguments[0] instanceof OutputTag<?> tag ? tag : null;
        try {
            if (element instanceof StreamRecord<?> record) {
                emitRecord(sourceIndex, outputTag, (StreamRecord<Object>) record);
            } else if (element instanceof Watermark watermark) {
                emitWatermark(sourceIndex, watermark);
            }
        } catch (Exception e) {
            throw new ExceptionInChainedOperatorException(e);
        }
    }
}
