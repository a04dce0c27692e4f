// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.table.runtime.operators.join.stream.StreamingMultiJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.keyselector.JoinKeyExtractor;
import org.apache.flink.table.runtime.operators.join.stream.state.MultiJoinStateView;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Runs an open multi-join operator on single rows, with filters on its state and its results. */
public final class MultiJoinAccessor {
    /** Transforms the stored rows that the operator reads from one input. */
    public interface RowTransformer {
        Stream<RowData> transformRows(int inputIndex, Stream<RowData> storedRows);
    }

    private final StreamingMultiJoinOperator join;
    private final List<MultiJoinStateView> views;
    private Predicate<RowData> resultFilter = result -> true;

    public MultiJoinAccessor(Object join) {
        this.join = (StreamingMultiJoinOperator) join;
        views = ReflectionAccess.readField(join, "stateHandlers");
        Output<StreamRecord<RowData>> output = ReflectionAccess.readField(join, "output");
        ReflectionAccess.writeField(
                join, "collector", new TimestampedCollector<>(new FilteringOutput(output)));
    }

    public static List<RowType> getInputTypes(Object join) {
        return ReflectionAccess.readField(join, "inputTypes");
    }

    /** Returns true if the input is the right operand of a LEFT JOIN. */
    static boolean isLeftJoined(Object join, int inputIndex) {
        return inputIndex > 0
                && ReflectionAccess.<List<?>>readField(join, "joinTypes").get(inputIndex)
                        == FlinkJoinType.LEFT;
    }

    static boolean hasJoinKey(Object join, int inputIndex) {
        return ReflectionAccess.<JoinKeyExtractor>readField(join, "keyExtractor")
                        .getJoinKeyType(inputIndex)
                != null;
    }

    /** Returns the rows of the open {@code join}'s input that have the join key of {@code row}. */
    public static Iterable<RowData> getRowsWithJoinKey(Object join, int inputIndex, RowData row)
            throws Exception {
        return ReflectionAccess.<List<MultiJoinStateView>>readField(join, "stateHandlers")
                .get(inputIndex)
                .getRecords(
                        ReflectionAccess.<JoinKeyExtractor>readField(join, "keyExtractor")
                                .getJoinKey(row, inputIndex));
    }

    /** Processes {@code row}, and emits only the results that satisfy {@code filter}. */
    public void processRow(int inputIndex, RowData row, Predicate<RowData> filter)
            throws Exception {
        resultFilter = filter;
        try {
            join.processElement(inputIndex, new StreamRecord<>(row));
        } finally {
            resultFilter = result -> true;
        }
    }

    /**
     * Like {@link #processRow} for a retraction, but the operator reads its rows through {@code
     * transformer}, and changes neither them nor the kind of {@code row}.
     */
    public void processRetraction(
            int inputIndex, RowData row, Predicate<RowData> filter, RowTransformer transformer)
            throws Exception {
        RowKind kind = row.getRowKind();
        List<MultiJoinStateView> originalViews = List.copyOf(views);
        for (int i = 0; i < views.size(); i++) {
            views.set(i, new TransformingView(i, originalViews.get(i), transformer));
        }
        try {
            processRow(inputIndex, row, filter);
        } finally {
            Collections.copy(views, originalViews);
            row.setRowKind(kind);
        }
    }

    private final class FilteringOutput extends ForwardingOutput {
        FilteringOutput(Output<StreamRecord<RowData>> delegate) {
            super(delegate);
        }

        @Override
        public void collect(StreamRecord<RowData> record) {
            if (resultFilter.test(record.getValue())) {
                super.collect(record);
            }
        }
    }

    private static final class TransformingView implements MultiJoinStateView {
        private final int inputIndex;
        private final MultiJoinStateView delegate;
        private final RowTransformer transformer;

        TransformingView(int inputIndex, MultiJoinStateView delegate, RowTransformer transformer) {
            this.inputIndex = inputIndex;
            this.delegate = delegate;
            this.transformer = transformer;
        }

        @Override
        public void addRecord(RowData joinKey, RowData row) throws Exception {
            delegate.addRecord(joinKey, row);
        }

        /** Keeps a live copy of the retracted row. */
        @Override
        public void retractRecord(RowData joinKey, RowData row) {}

        @Override
        public Iterable<RowData> getRecords(RowData joinKey) throws Exception {
            Iterable<RowData> rows = delegate.getRecords(joinKey);
            return () ->
                    transformer
                            .transformRows(
                                    inputIndex, StreamSupport.stream(rows.spliterator(), false))
                            .iterator();
        }
    }
}
