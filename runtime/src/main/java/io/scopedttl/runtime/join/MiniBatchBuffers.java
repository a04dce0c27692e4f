// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.operators.join.stream.bundle.BufferBundle;
import org.apache.flink.table.runtime.operators.join.stream.bundle.InputSideHasNoUniqueKeyBundle;
import org.apache.flink.table.runtime.operators.join.stream.bundle.InputSideHasUniqueKeyBundle;
import org.apache.flink.table.runtime.operators.join.stream.bundle.JoinKeyContainsUniqueKeyBundle;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * Creates the buffers of one input of a mini-batch join. They pass each row to a {@link
 * RetractionFilter} when the operator is about to apply it, and omit the intercepted rows.
 */
public final class MiniBatchBuffers {
    private final int inputIndex;
    private final @Nullable RetractionFilter filter;
    private final boolean splitsUpdates;
    private final FunctionWithException<RowData, Boolean, Exception> rowRefresher;

    /**
     * Creates a factory of buffers.
     *
     * @param rowRefresher refreshes a row that would cancel a buffered retraction on an input
     *     without a unique key, and returns false if the row is not stored
     * @param splitsUpdates true to pass the two rows of an update separately. For a pair, Flink
     *     1.20 to 2.3 neither add nor retract a null-padded result, even if the matches have
     *     changed.
     */
    public MiniBatchBuffers(
            int inputIndex,
            @Nullable RetractionFilter filter,
            FunctionWithException<RowData, Boolean, Exception> rowRefresher,
            boolean splitsUpdates) {
        this.splitsUpdates = splitsUpdates;
        this.inputIndex = inputIndex;
        this.filter = filter;
        this.rowRefresher = rowRefresher;
    }

    public BufferBundle<?> createBuffer(JoinOperatorAccessor.InputSide side) {
        if (side.hasOneRowPerKey) {
            return new OneRowPerKeyBuffer();
        }
        return side.hasUniqueKey() ? new UniqueKeyBuffer() : new KeylessBuffer();
    }

    /**
     * Returns the rows as Flink is to apply them. The result can have several entries with one key,
     * as Flink only iterates over it.
     */
    private Map<RowData, List<RowData>> prepareRows(
            Map<RowData, List<RowData>> rowsByKey, boolean splitsRows) {
        if (filter == null && !splitsRows) {
            return rowsByKey;
        }
        Function<RowData, Boolean> interceptor =
                FunctionUtils.uncheckedFunction(
                        row -> filter != null && filter.interceptRow(inputIndex, row));
        List<Map.Entry<RowData, List<RowData>>> entries = new ArrayList<>();
        rowsByKey.forEach((key, rows) -> {
            int step = splitsRows ? 1 : rows.size();
            for (int start = 0; start < rows.size(); start += step) {
                entries.add(
                        Map.entry(
                                key,
                                new FilteredRows(rows.subList(start, start + step), interceptor)));
            }
        });
        return new AbstractMap<>() {
            @Override
            public Set<Map.Entry<RowData, List<RowData>>> entrySet() {
                return new AbstractSet<>() {
                    @Override
                    public Iterator<Map.Entry<RowData, List<RowData>>> iterator() {
                        return entries.iterator();
                    }

                    @Override
                    public int size() {
                        return entries.size();
                    }
                };
            }
        };
    }

    /**
     * Filters only in its iterator, which Flink requests once, after it has set the current key.
     */
    private static final class FilteredRows extends AbstractList<RowData> {
        private final List<RowData> rows;
        private final Function<RowData, Boolean> interceptor;

        FilteredRows(List<RowData> rows, Function<RowData, Boolean> interceptor) {
            this.rows = rows;
            this.interceptor = interceptor;
        }

        @Override
        public Iterator<RowData> iterator() {
            return rows.stream().filter(row -> !interceptor.apply(row)).iterator();
        }

        @Override
        public RowData get(int index) {
            return rows.get(index);
        }

        @Override
        public int size() {
            return rows.size();
        }
    }

    /**
     * Appends the DELETE {@code row} and returns true if Flink would cancel it and the one buffered
     * row of its key, although that is an upsert, which may have replaced a stored row.
     */
    private static boolean tryAppendToUpsert(List<RowData> bufferedRows, RowData row) {
        return bufferedRows.size() == 1
                && bufferedRows.get(0).getRowKind() == RowKind.UPDATE_AFTER
                && bufferedRows.add(row);
    }

    private final class OneRowPerKeyBuffer extends JoinKeyContainsUniqueKeyBundle {
        @Override
        public int addRecord(RowData joinKey, @Nullable RowData uniqueKey, RowData row) {
            if (row.getRowKind() != RowKind.DELETE
                    || !tryAppendToUpsert(bundle.getOrDefault(joinKey, List.of()), row)) {
                return super.addRecord(joinKey, uniqueKey, row);
            }
            actualSize++;
            return ++count;
        }

        @Override
        public Map<RowData, List<RowData>> getRecords() throws Exception {
            return prepareRows(super.getRecords(), splitsUpdates);
        }
    }

    private final class UniqueKeyBuffer extends InputSideHasUniqueKeyBundle {
        @Override
        public int addRecord(RowData joinKey, RowData uniqueKey, RowData row) {
            if (row.getRowKind() != RowKind.DELETE
                    || !tryAppendToUpsert(
                            bundle.getOrDefault(joinKey, Map.of())
                                    .getOrDefault(uniqueKey, List.of()),
                            row)) {
                return super.addRecord(joinKey, uniqueKey, row);
            }
            actualSize++;
            return ++count;
        }

        @Override
        public Map<RowData, List<RowData>> getRecordsWithJoinKey(RowData joinKey) {
            return prepareRows(super.getRecordsWithJoinKey(joinKey), splitsUpdates);
        }
    }

    private final class KeylessBuffer extends InputSideHasNoUniqueKeyBundle {
        @Override
        public int addRecord(RowData joinKey, @Nullable RowData uniqueKey, RowData row) {
            RowKind kind = row.getRowKind();
            if (RowDataUtil.isAccumulateMsg(row)) {
                row.setRowKind(RowKind.INSERT);
                List<RowData> equalRows =
                        bundle.getOrDefault(joinKey, Map.of())
                                .getOrDefault(row.hashCode(), List.of());
                boolean isRepeated =
                        !equalRows.isEmpty()
                                && RowDataUtil.isRetractMsg(equalRows.get(equalRows.size() - 1));
                boolean hasExpired =
                        isRepeated && !FunctionUtils.uncheckedFunction(rowRefresher).apply(row);
                row.setRowKind(kind);
                if (hasExpired && filter != null) {
                    // Cancelling the retraction would leave the row out of the state.
                    equalRows.add(row);
                    actualSize++;
                    return ++count;
                }
            }
            return super.addRecord(joinKey, uniqueKey, row);
        }

        @Override
        public Map<RowData, List<RowData>> getRecords() throws Exception {
            return prepareRows(super.getRecords(), false);
        }
    }
}
