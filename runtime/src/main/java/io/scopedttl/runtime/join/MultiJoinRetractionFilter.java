// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.MultiJoinAccessor;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs a multi-join's operator on the retraction of an expired row with the newer rows hidden, and
 * drops the retractions of null-padded results that were not emitted.
 */
final class MultiJoinRetractionFilter implements RetractionFilter {
    private final JoinHistory history;
    private final MultiJoinAccessor join;
    private final @Nullable PaddedResults paddedResults;
    private final Predicate<RowData> resultFilter;
    private final Predicate<RowData> liveRetractionFilter;

    MultiJoinRetractionFilter(JoinHistory history, @Nullable PaddedResults paddedResults) {
        this.history = history;
        this.paddedResults = paddedResults;
        join = new MultiJoinAccessor(history.joinOperator);
        resultFilter = createResultFilter(paddedResults, false);
        liveRetractionFilter = createResultFilter(paddedResults, true);
    }

    private static Predicate<RowData> createResultFilter(
            @Nullable PaddedResults paddedResults, boolean isInputRetraction) {
        if (paddedResults == null) {
            return result -> true;
        }
        return FunctionUtils.uncheckedFunction(
                        (RowData result) -> paddedResults.recordResult(result, isInputRetraction))
                ::apply;
    }

    @Override
    public boolean interceptRow(int inputIndex, RowData row) throws Exception {
        ExpiredRow expiredRow = history.recordRow(inputIndex, row);
        if (expiredRow != null) {
            retractResults(inputIndex, row, expiredRow);
            if (history.sides.get(inputIndex).isOptional) {
                insertPaddedResults(inputIndex, row, expiredRow);
            }
            return true;
        }
        if (paddedResults == null) {
            return false;
        }
        boolean isInsertion = RowDataUtil.isAccumulateMsg(row);
        if (inputIndex == 0 && isInsertion) {
            paddedResults.markFirstInputRow(row);
        }
        join.processRow(inputIndex, row, isInsertion ? resultFilter : liveRetractionFilter);
        if (inputIndex == 0 && !isInsertion) {
            paddedResults.unmarkFirstInputRow(row);
        }
        return true;
    }

    private void retractResults(int inputIndex, RowData row, ExpiredRow expiredRow)
            throws Exception {
        join.processRetraction(
                inputIndex,
                row,
                result -> RowDataUtil.isRetractMsg(result) && resultFilter.test(result),
                (index, rows) ->
                        index == inputIndex ? rows : hideNewerRows(index, rows, expiredRow));
    }

    /**
     * Emits the null-padded results of the rows whose last match was {@code row}. The operator
     * counts matches correctly only if {@code row} appears to be stored.
     */
    private void insertPaddedResults(int inputIndex, RowData row, ExpiredRow expiredRow)
            throws Exception {
        Set<Long> insertedHashes = new HashSet<>();
        Predicate<RowData> isMissing =
                FunctionUtils.uncheckedFunction((RowData result) ->
                        isMissingResult(inputIndex, result, insertedHashes))
                        ::apply;
        join.processRetraction(
                inputIndex,
                row,
                isMissing.and(resultFilter),
                (index, rows) -> {
                    if (index == inputIndex) {
                        return Stream.concat(Stream.of(row), rows);
                    }
                    // A hidden row of an optional input would be replaced by nulls.
                    return index > inputIndex || history.sides.get(index).isOptional
                            ? rows
                            : hideNewerRows(index, rows, expiredRow);
                });
    }

    /**
     * Returns true if {@code result} is an insertion that is not downstream yet, or a further copy
     * of one of {@code insertedHashes}.
     */
    private boolean isMissingResult(int inputIndex, RowData result, Set<Long> insertedHashes)
            throws Exception {
        if (RowDataUtil.isRetractMsg(result) || paddedResults == null) {
            return RowDataUtil.isAccumulateMsg(result);
        }
        if (paddedResults.hasEmittedMatch(inputIndex, result)) {
            return false;
        }
        long hash = paddedResults.hashResult(result);
        if (!paddedResults.isEmitted(hash)) {
            insertedHashes.add(hash);
        }
        return insertedHashes.contains(hash);
    }

    private Stream<RowData> hideNewerRows(
            int inputIndex, Stream<RowData> rows, ExpiredRow expiredRow) {
        return rows.filter(row ->
                history.hasOverlapped(inputIndex, row, expiredRow)
                        || history.hasMetBeforeExpiry(inputIndex, row, expiredRow));
    }
}
