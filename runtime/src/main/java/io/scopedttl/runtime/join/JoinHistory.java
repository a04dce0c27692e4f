// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.flink.MultiJoinAccessor;
import io.scopedttl.runtime.settings.JoinChangelog;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * Records the lifetimes of a join's rows. The join has emitted the pair of an expired row and a
 * live one if and only if the live row arrived before the other expired.
 *
 * <p>An input has tombstones if its rows expire and can be retracted, and arrival times if another
 * input has tombstones.
 */
public final class JoinHistory {
    final Object joinOperator;
    final ExpiringStateStore store;
    final JoinChangelog changelog;
    final List<JoinOperatorAccessor.InputSide> sides;
    final List<JoinRowHasher> hashers = new ArrayList<>();
    private final Map<Integer, MixedDuplicates> mixedDuplicates = new HashMap<>();
    private final long[] ttlsMillis;
    private final @Nullable RowTombstones[] tombstones;
    private final @Nullable RowArrivals[] arrivals;

    /** {@code joinOperator} must not be open yet. */
    public JoinHistory(Object joinOperator, ExpiringStateStore store) {
        this.joinOperator = joinOperator;
        this.store = store;
        changelog = store.context.settings.getJoinChangelog();
        sides = JoinOperatorAccessor.getInputSides(joinOperator);
        getInputIndexes().forEach(i -> hashers.add(new JoinRowHasher(joinOperator, i)));
        ttlsMillis =
                getInputIndexes()
                        .mapToLong(i -> store.context.getLastTtlMillis(i, sides.get(i).stateName))
                        .toArray();
        tombstones = new RowTombstones[sides.size()];
        arrivals = new RowArrivals[sides.size()];
    }

    IntStream getInputIndexes() {
        return IntStream.range(0, sides.size());
    }

    /** Returns 0 if none of the input's rows expire or have expired. */
    long getTtlMillis(int inputIndex) {
        return ttlsMillis[inputIndex];
    }

    private boolean isNeverExpiring(int inputIndex) {
        return store.context.settings.getRetentions().get(inputIndex).isNever();
    }

    long getMaxTtlMillis() {
        return getInputIndexes().mapToLong(this::getTtlMillis).max().orElseThrow();
    }

    /** Returns the state of an input's rows as Flink's operator must see it. */
    public State wrapRowState(int inputIndex, State rowState) throws Exception {
        if (!sides.get(inputIndex).countsMatches || sides.get(inputIndex).hasUniqueKey()) {
            return rowState;
        }
        // An entry must live as long as its row.
        long ttlMillis =
                isNeverExpiring(inputIndex)
                        ? Retention.CENTURY.getTtl().toMillis()
                        : getMaxTtlMillis();
        HashedState matchedCopyCounts =
                HashedState.createIfExpiring(
                        store,
                        "join-matched-copies-" + inputIndex,
                        getTtlMillis(1 - inputIndex) == 0 ? 0 : ttlMillis);
        if (matchedCopyCounts == null) {
            return rowState;
        }
        MixedDuplicates wrapper =
                new MixedDuplicates(
                        rowState, matchedCopyCounts, store.context.clock, hashers.get(inputIndex));
        mixedDuplicates.put(inputIndex, wrapper);
        return wrapper;
    }

    /**
     * Starts recording. Returns the filter that each input row must pass through, or null if the
     * join needs none. The operator must be open.
     */
    public @Nullable RetractionFilter startRecording() throws Exception {
        for (int i = 0; i < sides.size(); i++) {
            HashedState tombstoneState =
                    HashedState.createIfExpiring(
                            store, "join-tombstones-" + i, getTombstoneTtlMillis(i));
            if (tombstoneState != null) {
                tombstones[i] =
                        new RowTombstones(
                                tombstoneState,
                                store,
                                sides.get(i),
                                hashers.get(i),
                                mixedDuplicates.get(i),
                                changelog.restartingInputs.contains(i),
                                changelog.inexactColumns.getOrDefault(i, List.of()),
                                isNeverExpiring(i) ? createStoredRowTest(i) : null);
            }
            HashedState arrivalState =
                    HashedState.createIfExpiring(
                            store, "join-arrivals-" + i, getArrivalTtlMillis(i));
            if (arrivalState != null) {
                boolean countsCopies =
                        changelog.retractingInputs.contains(i) && !sides.get(i).hasUniqueKey();
                arrivals[i] =
                        new RowArrivals(arrivalState, store.context, hashers.get(i), countsCopies);
            }
        }
        boolean needsFilter = !changelog.retractingInputs.isEmpty() && getMaxTtlMillis() > 0;
        if (JoinOperatorAccessor.isMultiJoin(joinOperator)) {
            PaddedResults paddedResults = PaddedResults.createIfNeeded(this);
            return needsFilter || paddedResults != null
                    ? new MultiJoinRetractionFilter(this, paddedResults)
                    : null;
        }
        return needsFilter ? new TwoInputRetractionFilter(this) : null;
    }

    private FunctionWithException<RowData, Boolean, Exception> createStoredRowTest(int inputIndex) {
        if (!JoinOperatorAccessor.isMultiJoin(joinOperator)) {
            return row -> findEntry(inputIndex, row) != null;
        }
        JoinRowHasher hasher = hashers.get(inputIndex);
        return row -> {
            long hash = hasher.hashIdentity(row);
            for (RowData storedRow :
                    MultiJoinAccessor.getRowsWithJoinKey(joinOperator, inputIndex, row)) {
                if (hasher.hashIdentity(storedRow) == hash) {
                    return true;
                }
            }
            return false;
        };
    }

    /** Returns the entry of {@code row} in a join of two inputs, or null if it is not stored. */
    @SuppressWarnings("unchecked")
    @Nullable Object findEntry(int inputIndex, RowData row) throws Exception {
        JoinOperatorAccessor.InputSide side = sides.get(inputIndex);
        State state = store.requireState(side.stateName);
        RowKind kind = row.getRowKind();
        // Stored rows have the kind INSERT, and the kind is part of a row's equality.
        row.setRowKind(RowKind.INSERT);
        try {
            return side.hasOneRowPerKey
                    ? ((ValueState<?>) state).value()
                    : ((MapState<RowData, ?>) state).get(side.getRowIdentity(row));
        } finally {
            row.setRowKind(kind);
        }
    }

    /**
     * Returns 0 if the input needs no tombstones. With an upsert output, a late retraction is
     * harmful only if it affects the match counts or null-padded results of other rows.
     */
    private long getTombstoneTtlMillis(int inputIndex) {
        return changelog.retractingInputs.contains(inputIndex)
                        && (!changelog.isUpsertOutput || sides.get(inputIndex).isOptional)
                ? getTtlMillis(inputIndex)
                : 0;
    }

    private long getArrivalTtlMillis(int inputIndex) {
        return getInputIndexes()
                .filter(otherIndex -> otherIndex != inputIndex)
                .mapToLong(this::getTombstoneTtlMillis)
                .max()
                .orElse(0);
    }

    /** Returns the mean number of auxiliary entries for each live row of an input. */
    public int getEntriesPerRow(int inputIndex) {
        RowTombstones inputTombstones = tombstones[inputIndex];
        return (inputTombstones == null ? 0 : inputTombstones.getEntriesPerRow())
                + (arrivals[inputIndex] == null ? 0 : 1);
    }

    public boolean hasTombstones() {
        return Arrays.stream(tombstones).anyMatch(Objects::nonNull);
    }

    /** Must be called after the timestamps of the current key's rows have been rewritten. */
    public void rebuildTombstones() throws Exception {
        for (RowTombstones inputTombstones : tombstones) {
            if (inputTombstones != null) {
                inputTombstones.rebuildTombstones();
            }
        }
    }

    /**
     * Records {@code row} before the join processes it. Returns null unless it retracts an expired
     * row of an input with tombstones.
     */
    @Nullable ExpiredRow recordRow(int inputIndex, RowData row) throws Exception {
        RowTombstones inputTombstones = tombstones[inputIndex];
        RowArrivals inputArrivals = arrivals[inputIndex];
        if (RowDataUtil.isAccumulateMsg(row)) {
            if (inputTombstones != null) {
                inputTombstones.recordInsertion();
            }
            if (inputArrivals != null) {
                inputArrivals.recordArrival(row);
            }
            return null;
        }
        ExpiredRow expiredRow =
                inputTombstones == null ? null : inputTombstones.recordRetraction(row);
        if (inputArrivals != null && expiredRow == null) {
            boolean isKnownLive = inputTombstones != null || getTtlMillis(inputIndex) == 0;
            // When a row is added again, its match count restarts from the live rows.
            inputArrivals.recordRetraction(
                    row, isKnownLive && !sides.get(inputIndex).countsMatches);
        } else if (inputArrivals != null && expiredRow != null) {
            inputArrivals.recordLateRetraction(row, hasMetEveryExpiredRow(inputIndex, expiredRow));
        }
        return expiredRow;
    }

    /**
     * Returns false if a row of another input can have a tombstone although it never met {@code
     * expiredRow}.
     */
    private boolean hasMetEveryExpiredRow(int inputIndex, ExpiredRow expiredRow) {
        return expiredRow.matchStatus != ExpiredRow.MatchStatus.UNKNOWN
                && getInputIndexes()
                        .mapToLong(this::getTombstoneTtlMillis)
                        .allMatch(ttlMillis ->
                                ttlMillis == 0 || ttlMillis == getTtlMillis(inputIndex));
    }

    /**
     * Returns true if {@code liveRow} may have a pair with {@code expiredRow} from before it
     * expired and was repeated.
     */
    boolean hasMetBeforeExpiry(int liveInputIndex, RowData liveRow, ExpiredRow expiredRow) {
        RowArrivals inputArrivals = Objects.requireNonNull(arrivals[liveInputIndex]);
        return FunctionUtils.uncheckedSupplier(
                        () -> inputArrivals.hasMetBeforeExpiry(liveRow, expiredRow))
                .get();
    }

    /** Returns true if {@code liveRow} and {@code expiredRow} were stored at the same time. */
    boolean hasOverlapped(int liveInputIndex, RowData liveRow, ExpiredRow expiredRow) {
        RowArrivals inputArrivals = Objects.requireNonNull(arrivals[liveInputIndex]);
        return FunctionUtils.uncheckedSupplier(
                        () -> inputArrivals.hasArrivedBefore(liveRow, expiredRow.expiryTime))
                .get();
    }
}
