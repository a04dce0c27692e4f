// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.flink.JoinResultAccessor;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;

/**
 * Applies two kinds of retraction in a regular, semi or anti join: that of an expired row, and that
 * of an outer row whose matches have all expired.
 */
final class TwoInputRetractionFilter implements RetractionFilter {
    private final JoinHistory history;
    private final JoinResultAccessor join;

    /** For each input, tracks the retractions of matched rows that have retracted no pair. */
    private final List<RepeatedRowDetector<Boolean>> repeatDetectors;

    TwoInputRetractionFilter(JoinHistory history) {
        this.history = history;
        join = new JoinResultAccessor(history.joinOperator);
        repeatDetectors =
                history.hashers.stream()
                        .map(hasher ->
                                new RepeatedRowDetector<Boolean>(history.store.context, hasher))
                        .collect(toList());
    }

    @Override
    public boolean interceptRow(int inputIndex, RowData row) throws Exception {
        ExpiredRow expiredRow = history.recordRow(inputIndex, row);
        if (RowDataUtil.isAccumulateMsg(row)) {
            return repeatDetectors.get(inputIndex).recordInsertion(row) != null
                    && restoreMatchedRow(inputIndex, row);
        }
        RowKind kind = row.getRowKind();
        // Stored rows have the kind INSERT, and the kind is part of a row's equality.
        row.setRowKind(RowKind.INSERT);
        try {
            if (expiredRow != null) {
                retractExpiredRow(inputIndex, row, kind, expiredRow);
                return true;
            }
            if (!hasOnlyExpiredMatches(inputIndex, row)) {
                return false;
            }
            join.removeRow(inputIndex, row);
            retractUnpairedResult(inputIndex, row, kind, ExpiredRow.MatchStatus.MATCHED);
            return true;
        } finally {
            row.setRowKind(kind);
        }
    }

    /**
     * Adds {@code row} as a matched row, which it was before its retraction. Returns false if it
     * has a live match or an unmatched copy.
     */
    private boolean restoreMatchedRow(int inputIndex, RowData row) throws Exception {
        RowKind kind = row.getRowKind();
        row.setRowKind(RowKind.INSERT);
        if (findMatchCount(inputIndex, row).orElse(1) <= 0
                || join.findMatches(inputIndex, row).hasNext()) {
            row.setRowKind(kind);
            return false;
        }
        join.emitResult(join.findUnpairedResult(inputIndex, row, 1), kind);
        join.addRow(inputIndex, row, 1);
        return true;
    }

    private boolean hasOnlyExpiredMatches(int inputIndex, RowData row) throws Exception {
        return history.sides.get(inputIndex).countsMatches
                && history.getTtlMillis(1 - inputIndex) > 0
                && findMatchCount(inputIndex, row).orElse(0) > 0
                && !join.findMatches(inputIndex, row).hasNext();
    }

    /** Returns empty if {@code row} is not stored. */
    private Optional<Integer> findMatchCount(int inputIndex, RowData row) throws Exception {
        return Optional.ofNullable(history.findEntry(inputIndex, row))
                .map(JoinResultAccessor::getMatchCount);
    }

    private void retractExpiredRow(int inputIndex, RowData row, RowKind kind, ExpiredRow expiredRow)
            throws Exception {
        boolean countsMatches = history.sides.get(inputIndex).countsMatches;
        boolean hasOlderMatch = false;
        boolean hasNewerMatch = false;
        Iterator<Tuple2<RowData, Integer>> matches =
                expiredRow.matchStatus == ExpiredRow.MatchStatus.UNMATCHED
                        ? Collections.emptyIterator()
                        : join.findMatches(inputIndex, row);
        while (matches.hasNext()) {
            Tuple2<RowData, Integer> match = matches.next();
            if (match.f1 > 0 && history.hasOverlapped(1 - inputIndex, match.f0, expiredRow)) {
                hasOlderMatch = true;
                retractPair(inputIndex, row, kind, match.f0);
                decrementMatchCount(1 - inputIndex, kind, match);
            } else if (join.emitsPairs
                    && history.hasMetBeforeExpiry(1 - inputIndex, match.f0, expiredRow)) {
                // The match count of a restored row has restarted without this row.
                hasOlderMatch = true;
                retractPair(inputIndex, row, kind, match.f0);
            } else {
                hasNewerMatch = true;
            }
            if (hasOlderMatch && countsMatches && !join.emitsPairs) {
                break;
            }
        }
        if (countsMatches && !(hasOlderMatch && join.emitsPairs)) {
            ExpiredRow.MatchStatus status = expiredRow.matchStatus;
            // Without a tombstone the status is inferred as Flink does, but not from newer rows.
            if (status == ExpiredRow.MatchStatus.UNKNOWN && (hasOlderMatch || !hasNewerMatch)) {
                status =
                        hasOlderMatch
                                ? ExpiredRow.MatchStatus.MATCHED
                                : ExpiredRow.MatchStatus.UNMATCHED;
            }
            retractUnpairedResult(inputIndex, row, kind, status);
        }
    }

    private void retractPair(int inputIndex, RowData row, RowKind kind, RowData match) {
        if (join.emitsPairs) {
            join.emitResult(
                    JoinResultAccessor.createPair(inputIndex, row, match),
                    history.sides.get(inputIndex).countsMatches ? RowKind.DELETE : kind);
        }
    }

    private void decrementMatchCount(int otherIndex, RowKind kind, Tuple2<RowData, Integer> match)
            throws Exception {
        if (!history.sides.get(otherIndex).countsMatches) {
            return;
        }
        if (match.f1 == 1) {
            join.emitResult(join.findUnpairedResult(otherIndex, match.f0, 1), kind);
            join.emitResult(join.findUnpairedResult(otherIndex, match.f0, 0), RowKind.INSERT);
        }
        join.setMatchCount(otherIndex, match.f0, match.f1 - 1);
    }

    /**
     * Retracts the null-padded, semi-join or anti-join result of {@code row} if it was emitted. In
     * an upsert output, a null-padded retraction also deletes the row's pair with an expired match.
     */
    private void retractUnpairedResult(
            int inputIndex, RowData row, RowKind kind, ExpiredRow.MatchStatus status) {
        boolean deletesPair = join.emitsPairs && history.changelog.isUpsertOutput;
        if (!deletesPair && status == ExpiredRow.MatchStatus.MATCHED) {
            repeatDetectors.get(inputIndex).recordRetraction(row, true);
        }
        if (deletesPair || status != ExpiredRow.MatchStatus.UNKNOWN) {
            int matchCount = deletesPair || status == ExpiredRow.MatchStatus.UNMATCHED ? 0 : 1;
            join.emitResult(
                    join.findUnpairedResult(inputIndex, row, matchCount),
                    join.emitsPairs ? RowKind.DELETE : kind);
        }
    }
}
