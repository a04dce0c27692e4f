// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.ExecutionTrace.TracedRow;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.support.RowCounts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A changelog row, converted to Java values.
 *
 * @param isKeepAlive true for an input that is a refresh record, and for an output row that one
 *     causes
 */
public record RowChange(
        int tick, int inputIndex, RowKind kind, List<Object> row, boolean isKeepAlive) {

    /** Returns the input and output data of {@code node}, in processing order. */
    public static List<RowChange> fromTrace(OperatorNode node, ExecutionTrace trace) {
        return fromTraceWithKeepAlives(node, trace).stream()
                .filter(change -> !change.isKeepAlive)
                .toList();
    }

    public static List<RowChange> fromTraceWithKeepAlives(OperatorNode node, ExecutionTrace trace) {
        List<RowChange> changes = new ArrayList<>();
        for (TracedRow tracedRow : trace.getRows(node)) {
            RowType type =
                    (tracedRow.inputIndex() == ExecutionTrace.OUTPUT_INDEX
                                    ? node
                                    : node.getInput(tracedRow.inputIndex()))
                            .rowType();
            List<Object> row = new ArrayList<>();
            for (int i = 0; i < type.getFieldCount(); i++) {
                LogicalType field = type.getTypeAt(i);
                row.add(
                        toJavaValue(
                                RowData.createFieldGetter(field.copy(true), i)
                                        .getFieldOrNull(tracedRow.row()),
                                field));
            }
            changes.add(
                    new RowChange(
                            tracedRow.tick(),
                            tracedRow.inputIndex(),
                            tracedRow.row().getRowKind(),
                            row,
                            tracedRow.isKeepAlive()));
        }
        return changes;
    }

    public boolean isAccumulate() {
        return RowCounts.isAccumulate(kind);
    }

    public boolean isOutput() {
        return inputIndex == ExecutionTrace.OUTPUT_INDEX;
    }

    public static List<Object> projectRow(List<Object> row, int[] columns) {
        return Arrays.stream(columns).mapToObj(row::get).toList();
    }

    /** Converts an internal value to a Java value. A multiset becomes the list of its elements. */
    private static Object toJavaValue(Object value, LogicalType type) {
        if (value instanceof Double) {
            return value;
        } else if (value instanceof Number number) {
            return number.longValue();
        } else if (value instanceof TimestampData time) {
            return time.getMillisecond();
        } else if (value instanceof StringData) {
            return value.toString();
        } else if (value instanceof ArrayData array) {
            return toJavaList(array, type.getChildren().get(0));
        } else if (value instanceof MapData map && type instanceof MultisetType multiset) {
            List<Object> keys = toJavaList(map.keyArray(), multiset.getElementType());
            return IntStream.range(0, keys.size())
                    .boxed()
                    .flatMap(i ->
                            Collections.nCopies(
                                    Math.max(0, map.valueArray().getInt(i)), keys.get(i))
                                    .stream())
                    .sorted(Comparator.comparing(String::valueOf))
                    .toList();
        }
        return value instanceof Boolean ? value : null;
    }

    private static List<Object> toJavaList(ArrayData array, LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        return IntStream.range(0, array.size())
                .mapToObj(i -> toJavaValue(getter.getElementOrNull(array, i), type))
                .toList();
    }

    @Override
    public String toString() {
        return (inputIndex > 0 ? "input " + (inputIndex + 1) + " " : "")
                + (isKeepAlive ? "keep-alive " : "")
                + kind.shortString()
                + row;
    }
}
