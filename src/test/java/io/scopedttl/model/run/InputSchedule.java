// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;

/**
 * The order in which each operator received its rows and watermarks in each step of a run. A step
 * is a source row, a source watermark, an advance of the clock or a flush of the mini-batches.
 *
 * <p>Flink does not specify where a mini-batch ends, in which order a join or a mini-batch emits
 * its rows, or how often a DataStream repeats an unchanged row. A reference run that follows the
 * hinted run's schedule agrees with it on all three, so their results can be compared exactly.
 */
public final class InputSchedule {
    /**
     * An element for an input of a subtask.
     *
     * @param element null for the end of a mini-batch
     * @param serializer null unless {@code element} is a row
     */
    record Delivery(
            int subtaskIndex,
            int inputIndex,
            StreamElement element,
            TypeSerializer<Object> serializer) {
        static Delivery createBatchEnd(int subtaskIndex) {
            return new Delivery(subtaskIndex, 0, null, null);
        }

        boolean isRow() {
            return serializer != null;
        }

        Delivery createCopy() {
            if (!isRow()) {
                return this;
            }
            StreamRecord<Object> record = element.asRecord();
            return new Delivery(
                    subtaskIndex,
                    inputIndex,
                    record.copy(serializer.copy(record.getValue())),
                    serializer);
        }
    }

    private record OperatorStep(OperatorID operatorId, int step) {}

    private final Map<OperatorStep, List<Delivery>> deliveriesByStep = new HashMap<>();

    void recordDelivery(OperatorNode node, int step, Delivery delivery) {
        deliveriesByStep
                .computeIfAbsent(
                        new OperatorStep(node.getOperatorId(), step), key -> new ArrayList<>())
                .add(delivery);
    }

    List<Delivery> copyDeliveries(OperatorNode node, int step) {
        return deliveriesByStep
                .getOrDefault(new OperatorStep(node.getOperatorId(), step), List.of())
                .stream()
                .map(Delivery::createCopy)
                .toList();
    }

    /** Returns true if two inputs of {@code node} differ only in what Flink does not specify. */
    static boolean areEquivalent(OperatorNode node, List<Delivery> input, List<Delivery> otherInput)
            throws IOException {
        return countChanges(node, input).equals(countChanges(node, otherInput));
    }

    /**
     * Counts the changes of each row by kind. At a DataStream, a retraction cancels an insertion
     * instead.
     */
    private static Map<List<Object>, Integer> countChanges(
            OperatorNode node, List<Delivery> deliveries) throws IOException {
        Map<List<Object>, Integer> counts = new HashMap<>();
        for (Delivery delivery : deliveries) {
            if (delivery.isRow()) {
                RowData row = delivery.createCopy().element.<RowData>asRecord().getValue();
                int delta = 1;
                if (node.isDataStreamOutput()) {
                    delta = RowDataUtil.isAccumulateMsg(row) ? 1 : -1;
                    row.setRowKind(RowKind.INSERT);
                }
                DataOutputSerializer bytes = new DataOutputSerializer(64);
                delivery.serializer.serialize(row, bytes);
                ByteBuffer serializedRow = bytes.wrapAsByteBuffer();
                counts.merge(
                        List.of(delivery.subtaskIndex, delivery.inputIndex, serializedRow),
                        delta,
                        Integer::sum);
            }
        }
        counts.values().removeIf(count -> count == 0);
        return counts;
    }
}
