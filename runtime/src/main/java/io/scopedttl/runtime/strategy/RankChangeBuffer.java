// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.output.RoutingOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes that a Top-N emits for one input row valid by the key of each row, as well as
 * by rank. Flink can emit a row's new rank before it retracts the old one, so insertions wait here.
 * Without UPDATE_BEFORE it emits nothing for a row that loses its rank, so that gets a DELETE.
 */
final class RankChangeBuffer {
    private final TopNExpiryStrategy strategy;
    private final TopNFunctionAccessor accessor;
    private final RoutingOutput output;
    private final boolean emitsUpdateBefore;

    /** Null unless the results have a rank. */
    private final @Nullable Supplier<RowData> rankedRowReader;

    /** Only references, to rows that are in Flink's cache unless there is just one. */
    private final List<Change> insertions = new ArrayList<>();

    private final class Change {
        final RowKind kind;
        final RowData row;
        final long rank;

        Change(RowKind kind, RowData result) {
            this.kind = kind;
            row = rankedRowReader == null ? result : rankedRowReader.get();
            rank = accessor.emitsRank ? result.getLong(row.getArity()) : 0;
        }

        void emitResult() {
            RowData result = strategy.createResult(row, rank);
            result.setRowKind(kind);
            output.emitRecord(new StreamRecord<>(result));
        }
    }

    /** From now on, this buffer gets the rows that the operator emits to {@code output}. */
    RankChangeBuffer(TopNExpiryStrategy strategy, RoutingOutput output) {
        this.strategy = strategy;
        this.output = output;
        accessor = strategy.accessor;
        emitsUpdateBefore = accessor.enableUpdateBefore();
        rankedRowReader = accessor.emitsRank ? accessor.createRankedRowReader() : null;
        output.setInterceptor(this::addChange);
    }

    private void addChange(RowData result) {
        RowKind kind = result.getRowKind();
        if (RowDataUtil.isRetractMsg(result)) {
            new Change(emitsUpdateBefore ? kind : RowKind.DELETE, result).emitResult();
            return;
        }
        // This strategy moves a row by one rank, and retracts it before the next insertion.
        if (accessor.strategy == TopNFunctionAccessor.Strategy.RETRACTING) {
            flush();
        }
        insertions.add(new Change(kind, result));
    }

    void flush() {
        insertions.forEach(Change::emitResult);
        insertions.clear();
    }
}
