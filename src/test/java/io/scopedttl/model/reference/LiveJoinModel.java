// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.reference.JoinDefinition.JoinInput;
import io.scopedttl.support.RowCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Models what a join guarantees whichever rows have expired: it retracts only what it has emitted,
 * and the results of live rows are those of a join without a TTL.
 */
final class LiveJoinModel extends OperatorModel {
    private final JoinDefinition join;

    private record InputValue(int inputIndex, List<Object> row) {}

    /** One copy of an input row that has not been retracted. */
    private static final class InputRow {
        final int inputIndex;
        final List<Object> row;
        final int arrivalTick;

        /** Before {@code arrivalTick} if the row repeats one that was just retracted. */
        int firstArrivalTick;

        int earliestRefreshTick;
        int latestRefreshTick;
        boolean mayBeExpired;

        /** The first tick at which the row must have expired. */
        int expiryTick = Integer.MAX_VALUE;

        InputRow(RowChange change) {
            inputIndex = change.inputIndex();
            row = change.row();
            arrivalTick = change.tick();
            firstArrivalTick = arrivalTick;
            earliestRefreshTick = arrivalTick;
            latestRefreshTick = arrivalTick;
        }

        InputValue getValue() {
            return new InputValue(inputIndex, row);
        }
    }

    LiveJoinModel(JoinDefinition join) {
        this.join = join;
    }

    @Override
    List<Object> getKey(RowChange change) {
        return join.getJoinKey(change);
    }

    @Override
    KeyTracker createKeyTracker() {
        return new LiveKeyTracker();
    }

    private ExpiryTimeline getTimeline(InputRow row) {
        return join.inputs().get(row.inputIndex).timeline();
    }

    private final class LiveKeyTracker implements KeyTracker {
        private final List<InputRow> rows = new ArrayList<>();
        private final RowCounts<List<Object>> results = new RowCounts<>();

        /** Every row value that has arrived, per input. */
        private final Set<InputValue> seenValues = new LinkedHashSet<>();

        /** The values of which a copy may have expired, and so may have left results behind. */
        private final Set<InputValue> expiredValues = new HashSet<>();

        /** The values whose match count may include an expired row. */
        private final Set<InputValue> valuesWithExpiredMatch = new HashSet<>();

        /**
         * True once the join may have acted as stock Flink does, or its input was no valid
         * changelog.
         */
        private boolean isUnconstrained;

        /** The rows that were retracted in the current tick. */
        private final Map<InputValue, InputRow> retractedRows = new HashMap<>();

        @Override
        public void processTick(int tick, List<RowChange> in, List<RowChange> out)
                throws OutputMismatchException {
            retractedRows.clear();
            rows.forEach(row -> updateExpiry(row, tick));
            for (RowChange change : in) {
                recordExpiredMatches();
                applyInput(change);
            }
            recordExpiredMatches();
            if (isUnconstrained) {
                return;
            }
            for (RowChange change : out) {
                if (!change.isKeepAlive() && results.applyChange(change.kind(), change.row()) < 0) {
                    throw new OutputMismatchException(
                            "retraction of a row that was not emitted", change.toString());
                }
            }
            if (join.emitsJoinedRows()) {
                checkJoinedRows(List.of());
            }
            for (InputRow row : rows) {
                checkUnjoinedRow(row);
            }
        }

        private void updateExpiry(InputRow row, int tick) {
            row.mayBeExpired |= getTimeline(row).mayBeExpired(row.earliestRefreshTick, tick);
            if (join.inputs().get(row.inputIndex).mustBeExpired(row.latestRefreshTick, tick)) {
                row.expiryTick = Math.min(row.expiryTick, tick);
            }
            if (row.mayBeExpired) {
                expiredValues.add(row.getValue());
            }
            if (join.tracksMatchCount(row.inputIndex)
                    || getTimeline(row).getRetentionAt(tick).refreshOnRead()) {
                row.latestRefreshTick = tick;
            }
        }

        private void recordExpiredMatches() {
            for (InputRow row : rows) {
                for (InputRow match : getMatches(row)) {
                    // A row that arrives after its match is gone does not count it.
                    if (match.mayBeExpired && row.arrivalTick < match.expiryTick) {
                        valuesWithExpiredMatch.add(row.getValue());
                    }
                }
            }
        }

        private void applyInput(RowChange change) {
            InputRow arrived = new InputRow(change);
            JoinInput input = join.inputs().get(change.inputIndex());
            List<InputRow> copies =
                    rows.stream()
                            .filter(row ->
                                    row.inputIndex == change.inputIndex()
                                            && input.getRowIdentity(row.row)
                                                    .equals(input.getRowIdentity(change.row())))
                            .toList();
            copies.forEach(copy -> copy.latestRefreshTick = change.tick());
            if (change.isKeepAlive()) {
                copies.forEach(copy -> copy.earliestRefreshTick = change.tick());
            } else if (change.isAccumulate()) {
                // A row that is replaced without a retraction leaves its results behind, like an
                // expired one.
                if (input.uniqueKey() != null) {
                    copies.forEach(this::markPossiblyExpired);
                }
                InputRow repeatedRow = retractedRows.remove(arrived.getValue());
                if (repeatedRow != null) {
                    arrived.firstArrivalTick = repeatedRow.firstArrivalTick;
                }
                seenValues.add(arrived.getValue());
                rows.add(arrived);
            } else {
                retractRow(arrived, copies, change.tick());
            }
        }

        private void retractRow(InputRow retraction, List<InputRow> copies, int tick) {
            InputRow retracted =
                    copies.stream()
                            .filter(copy -> copy.row.equals(retraction.row))
                            .findFirst()
                            .orElse(null);
            if (retracted == null) {
                isUnconstrained = true;
                return;
            }
            if (copies.stream().anyMatch(copy -> copy.mayBeExpired)) {
                // The join cannot tell the copies apart, nor whether a partner that is older than
                // the retention has met the row.
                copies.forEach(this::markPossiblyExpired);
                recordExpiredMatches();
                isUnconstrained |=
                        getMatches(retracted).stream()
                                .anyMatch(match ->
                                        getTimeline(retracted)
                                                .mayBeExpired(match.firstArrivalTick, tick));
            }
            isUnconstrained |= mayBeTakenForOtherRow(retracted, tick);
            rows.remove(retracted);
            retractedRows.put(retracted.getValue(), retracted);
        }

        /**
         * Returns true if the join has no tombstone of {@code row}, and cannot rule out that its
         * retraction is the inexact one of a later row.
         */
        private boolean mayBeTakenForOtherRow(InputRow row, int tick) {
            return join.inputs().get(row.inputIndex).isInexact()
                    && getTimeline(row).mayBeForgotten(row.earliestRefreshTick, tick)
                    && rows.stream()
                            .anyMatch(other ->
                                    other != row
                                            && other.inputIndex == row.inputIndex
                                            && !getTimeline(other)
                                                    .mustBeForgotten(
                                                            other.latestRefreshTick, tick));
        }

        private void markPossiblyExpired(InputRow row) {
            row.mayBeExpired = true;
            expiredValues.add(row.getValue());
        }

        private List<InputRow> getMatches(InputRow row) {
            return rows.stream()
                    .filter(other ->
                            other.inputIndex != row.inputIndex
                                    && join.isMatch(row.inputIndex, row.row, other.row))
                    .toList();
        }

        /**
         * Checks each combination of values that starts with {@code prefix}, which has one value
         * per input.
         */
        private void checkJoinedRows(List<InputValue> prefix) throws OutputMismatchException {
            if (prefix.size() < join.inputs().size()) {
                for (InputValue value : seenValues) {
                    if (value.inputIndex == prefix.size()
                            && (prefix.isEmpty()
                                    || join.isMatch(0, prefix.get(0).row, value.row))) {
                        checkJoinedRows(Stream.concat(prefix.stream(), Stream.of(value)).toList());
                    }
                }
                return;
            }
            List<Object> result = prefix.stream().flatMap(value -> value.row.stream()).toList();
            int liveCount =
                    prefix.stream().mapToInt(this::countLiveCopies).reduce(1, Math::multiplyExact);

            boolean isExact =
                    prefix.stream().noneMatch(expiredValues::contains) && !hasRowOfNulls();
            checkCount(
                    "pair of live rows",
                    result,
                    liveCount,
                    isExact ? liveCount : Integer.MAX_VALUE);
        }

        private void checkUnjoinedRow(InputRow row) throws OutputMismatchException {
            if (!join.tracksMatchCount(row.inputIndex) || expiredValues.contains(row.getValue())) {
                return;
            }
            boolean showsMatch = join.createUnjoinedRow(row.inputIndex, row.row, true) != null;
            boolean hasLiveMatch = getMatches(row).stream().anyMatch(match -> !match.mayBeExpired);
            boolean isExact = hasLiveMatch || !valuesWithExpiredMatch.contains(row.getValue());
            int copyCount = countLiveCopies(row.getValue());
            int expectedCount = hasLiveMatch == showsMatch ? copyCount : 0;
            List<Object> result = join.createUnjoinedRow(row.inputIndex, row.row, showsMatch);
            if (!join.emitsJoinedRows() || !hasRowOfNulls()) {
                checkCount(
                        "match count of a live row",
                        result,
                        isExact ? expectedCount : 0,
                        isExact ? expectedCount : copyCount);
            }
        }

        /** Returns true if a null-padded result may equal a pair. */
        private boolean hasRowOfNulls() {
            return seenValues.stream()
                    .anyMatch(value -> value.row.stream().allMatch(Objects::isNull));
        }

        private int countLiveCopies(InputValue value) {
            return (int)
                    rows.stream()
                            .filter(row -> !row.mayBeExpired && row.getValue().equals(value))
                            .count();
        }

        private void checkCount(String subject, List<Object> result, int minCount, int maxCount)
                throws OutputMismatchException {
            int count = results.counts().getOrDefault(result, 0);
            if (count < minCount || count > maxCount) {
                throw new OutputMismatchException(
                        "incorrect " + subject,
                        "%s occurs %d times, expected %d to %d"
                                .formatted(result, count, minCount, maxCount));
            }
        }
    }
}
