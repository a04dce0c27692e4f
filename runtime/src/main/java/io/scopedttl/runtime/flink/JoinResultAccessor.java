// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.operators.join.stream.StreamingSemiAntiJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.state.JoinRecordStateView;
import org.apache.flink.table.runtime.operators.join.stream.state.OuterJoinRecordStateView;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Accesses the stored rows, the condition and the output of an open two-input join. */
public final class JoinResultAccessor {
    /** False for a semi or anti join, whose results are its left rows. */
    public final boolean emitsPairs;

    private final boolean isAntiJoin;
    private final JoinCondition condition;
    private final List<JoinRecordStateView> views;
    private final List<RowData> nullRows;
    private final Collector<RowData> collector;

    public JoinResultAccessor(Object join) {
        emitsPairs = !(join instanceof StreamingSemiAntiJoinOperator);
        isAntiJoin = !emitsPairs && ReflectionAccess.<Boolean>readField(join, "isAntiJoin");
        condition = ReflectionAccess.readField(join, "joinCondition");
        collector = ReflectionAccess.readField(join, "collector");
        views = readSideFields(join, "RecordStateView");
        nullRows = emitsPairs ? readSideFields(join, "NullRow") : List.of();
    }

    private static <T> List<T> readSideFields(Object join, String suffix) {
        return List.of(
                ReflectionAccess.<T>readField(join, "left" + suffix),
                ReflectionAccess.<T>readField(join, "right" + suffix));
    }

    /**
     * Returns the row in a state's {@code entry}, or {@code mapKey} if the entry holds only counts.
     */
    public static RowData getStoredRow(Object entry, RowData mapKey) {
        Object content = entry instanceof Tuple2 ? ((Tuple2<?, ?>) entry).f0 : entry;
        return content instanceof RowData ? (RowData) content : mapKey;
    }

    /** Returns the number of equal rows that a state's {@code entry} represents. */
    public static int getCopyCount(Object entry) {
        Object content = entry instanceof Tuple2 ? ((Tuple2<?, ?>) entry).f0 : entry;
        return content instanceof Integer ? (Integer) content : 1;
    }

    /** Requires an entry of an input that counts matches. */
    public static int getMatchCount(Object entry) {
        return (Integer) ((Tuple2<?, ?>) entry).f1;
    }

    /**
     * Returns the null-padded, semi-join or anti-join result of {@code row}, or null if it has
     * none.
     */
    public @Nullable RowData findUnpairedResult(int inputIndex, RowData row, int matchCount) {
        if (!emitsPairs) {
            return isAntiJoin == (matchCount == 0) ? row : null;
        }
        return matchCount == 0 ? createPair(inputIndex, row, nullRows.get(1 - inputIndex)) : null;
    }

    /**
     * Passes on the result of each match of {@code row}.
     *
     * @param rewritesMatches whether to write each matching row again, with the same match count
     */
    public void forEachMatch(
            int inputIndex, RowData row, boolean rewritesMatches, Consumer<RowData> resultConsumer)
            throws Exception {
        Iterator<Tuple2<RowData, Integer>> matches = findMatches(inputIndex, row);
        while (matches.hasNext()) {
            Tuple2<RowData, Integer> other = matches.next();
            if (other.f1 > 0 && rewritesMatches) {
                setMatchCount(1 - inputIndex, other.f0, other.f1);
            }
            if (other.f1 > 0 && !isAntiJoin) {
                resultConsumer.accept(
                        emitsPairs ? createPair(inputIndex, row, other.f0) : other.f0);
            }
        }
    }

    /**
     * Lazily returns each copy of each stored row that matches {@code row}, with its match count.
     * That count is 1 on an input that does not count matches.
     */
    public Iterator<Tuple2<RowData, Integer>> findMatches(int inputIndex, RowData row)
            throws Exception {
        JoinRecordStateView otherView = views.get(1 - inputIndex);
        Stream<Tuple2<RowData, Integer>> others =
                otherView instanceof OuterJoinRecordStateView
                        ? StreamSupport.stream(
                                ((OuterJoinRecordStateView) otherView)
                                        .getRecordsAndNumOfAssociations()
                                        .spliterator(),
                                false)
                        : StreamSupport.stream(otherView.getRecords().spliterator(), false)
                                .map(other -> Tuple2.of(other, 1));
        return others.filter(other -> isMatch(inputIndex, row, other.f0)).iterator();
    }

    /** Requires an input that counts matches. */
    public void setMatchCount(int inputIndex, RowData row, int matchCount) throws Exception {
        ((OuterJoinRecordStateView) views.get(inputIndex)).updateNumOfAssociations(row, matchCount);
    }

    /** Requires an input that counts matches, and a {@code row} whose kind is INSERT. */
    public void addRow(int inputIndex, RowData row, int matchCount) throws Exception {
        ((OuterJoinRecordStateView) views.get(inputIndex)).addRecord(row, matchCount);
    }

    /** Removes one copy of {@code row}, whose kind must be INSERT. */
    public void removeRow(int inputIndex, RowData row) throws Exception {
        views.get(inputIndex).retractRecord(row);
    }

    /** Emits {@code result} with the given {@code kind}, unless it is null. */
    public void emitResult(@Nullable RowData result, RowKind kind) {
        if (result != null) {
            // The result of a semi or anti join may be a map key in the heap backend.
            result.setRowKind(kind);
            collector.collect(result);
            result.setRowKind(RowKind.INSERT);
        }
    }

    private boolean isMatch(int inputIndex, RowData row, RowData other) {
        return inputIndex == 0 ? condition.apply(row, other) : condition.apply(other, row);
    }

    public static RowData createPair(int inputIndex, RowData row, RowData other) {
        return inputIndex == 0 ? new JoinedRowData(row, other) : new JoinedRowData(other, row);
    }
}
