// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.JoinResultAccessor;
import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.StateContext;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.UpdatableRowData;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a tombstone for each row of one join input, until one retention after the row expires.
 *
 * <p>RocksDB drops expired rows without notice, so a tombstone is written together with its row.
 * Its timestamp is the row's expiry time. Its value holds the number of copies of the row, and how
 * many of them have no match.
 *
 * <p>If a retraction can differ from its row, the rows that are equal in their other columns share
 * a further tombstone. It has their latest expiry time, and its value is an upper bound on the
 * number of their own tombstones.
 */
final class RowTombstones {
    private static final long ONE_UNMATCHED_COPY = 1L << Integer.SIZE;

    private final HashedState tombstones;

    /** Null after a change to never, from which on no tombstone is written. */
    private final @Nullable ExpiringState rowState;

    /** Tells a live row from an expired one if {@code rowState} is null. */
    private final @Nullable FunctionWithException<RowData, Boolean, Exception> storedRowTest;

    private final StateContext context;
    private final JoinRowHasher hasher;

    /** True if expired copies of a row can be retracted after it has been added again. */
    private final boolean hasGenerations;

    private final @Nullable MixedDuplicates mixedDuplicates;

    /** The columns in which a retraction can differ from its row. */
    private final List<Integer> inexactColumns;

    /**
     * The fingerprint of the row whose last copy was retracted last, until the input's next
     * insertion. Flink reads that row before removing it, which under REFRESH_ON_READ writes it.
     */
    private @Nullable Long removedRowFingerprint;

    RowTombstones(
            HashedState tombstones,
            ExpiringStateStore store,
            JoinOperatorAccessor.InputSide side,
            JoinRowHasher hasher,
            @Nullable MixedDuplicates mixedDuplicates,
            boolean isRestartingInput,
            List<Integer> inexactColumns,
            @Nullable FunctionWithException<RowData, Boolean, Exception> storedRowTest) {
        this.inexactColumns =
                side.hasUniqueKey() && inexactColumns.size() < hasher.getColumnCount()
                        ? List.of()
                        : inexactColumns;
        this.tombstones = tombstones;
        this.storedRowTest = storedRowTest;
        this.rowState = storedRowTest == null ? store.requireState(side.stateName) : null;
        this.context = store.context;
        this.hasher = hasher;
        this.hasGenerations = !side.hasUniqueKey() && !isRestartingInput;
        this.mixedDuplicates = mixedDuplicates;
        if (rowState != null) {
            rowState.setWriteListener(this::recordWrite);
        }
    }

    /** Returns the key of the tombstone of copies that had expired when the row was added again. */
    private static long getPreviousGenerationKey(long hash) {
        return hash + 1;
    }

    private static int getCopyCount(TtlValue<Long> tombstone) {
        return tombstone.getUserValue().intValue();
    }

    private boolean hasRowExpired(TtlValue<Long> tombstone) {
        return tombstone.getLastAccessTimestamp() <= context.clock.getCurrentTime();
    }

    private long encodeCounts(long hash, Object entry) throws Exception {
        int copyCount = JoinResultAccessor.getCopyCount(entry);
        if (!(entry instanceof Tuple2) || JoinResultAccessor.getMatchCount(entry) > 0) {
            return copyCount;
        }
        int matchedCopyCount =
                mixedDuplicates == null || copyCount == 1
                        ? 0
                        : mixedDuplicates.getMatchedCopyCount(hash);
        return (copyCount - matchedCopyCount) * ONE_UNMATCHED_COPY + copyCount;
    }

    private void recordWrite(@Nullable Object mapKey, Object entry, long timestamp)
            throws Exception {
        long hash = hasher.hashEntry(mapKey, entry);
        if (removedRowFingerprint != null && removedRowFingerprint == getFingerprint(hash)) {
            return;
        }
        long counts = encodeCounts(hash, entry);
        long expiryTime = getExpiryTime(timestamp);
        TtlValue<Long> previous = tombstones.findLiveEntry(hash);
        boolean startsGeneration = previous != null && hasGenerations && hasRowExpired(previous);
        if (previous != null && startsGeneration) {
            tombstones.entries.put(
                    getPreviousGenerationKey(hash),
                    previous.getUserValue(),
                    previous.getLastAccessTimestamp());
        }
        if (previous == null
                || previous.getUserValue() != counts
                || previous.getLastAccessTimestamp() != expiryTime) {
            tombstones.entries.put(hash, counts, expiryTime);
        }
        writeSharedTombstone(mapKey, expiryTime, previous == null || startsGeneration);
    }

    private boolean hasSharedTombstones() {
        return !inexactColumns.isEmpty() && inexactColumns.size() < hasher.getColumnCount();
    }

    /**
     * Returns the mean number of tombstones for each live row. A tombstone lives twice as long as
     * its row.
     */
    int getEntriesPerRow() {
        return hasSharedTombstones() ? 4 : 2;
    }

    private void writeSharedTombstone(
            @Nullable Object mapKey, long expiryTime, boolean addsTombstone) throws Exception {
        if (!hasSharedTombstones()) {
            return;
        }
        long key = getSharedKey(hasher.getKeylessRow(mapKey));
        TtlValue<Long> previous = tombstones.findLiveEntry(key);
        if (previous == null) {
            tombstones.entries.put(key, 1L, expiryTime);
        } else if (addsTombstone || previous.getLastAccessTimestamp() < expiryTime) {
            tombstones.entries.put(
                    key,
                    previous.getUserValue() + (addsTombstone ? 1 : 0),
                    Math.max(previous.getLastAccessTimestamp(), expiryTime));
        }
    }

    /** Returns the key of the tombstone that {@code row} shares with its possible retractions. */
    private long getSharedKey(RowData row) {
        UpdatableRowData maskedRow = new UpdatableRowData(row, row.getArity());
        inexactColumns.forEach(maskedRow::setNullAt);
        return hasher.hashContent(maskedRow) - 1;
    }

    /** Returns null if {@code row}, which has no tombstone of its own, may retract a live row. */
    private @Nullable ExpiredRow classifyUnknownRow(RowData row) throws Exception {
        TtlValue<Long> shared =
                hasSharedTombstones() ? tombstones.findLiveEntry(getSharedKey(row)) : null;
        // With an inexact join key, the row may be stored under any key.
        if (inexactColumns.size() == hasher.getColumnCount()
                || (rowState == null && !inexactColumns.isEmpty())
                || (shared != null && !hasRowExpired(shared))) {
            return null;
        }
        return new ExpiredRow(
                shared == null
                        ? tombstones.entries.getExpiryCutoff()
                        : shared.getLastAccessTimestamp(),
                ExpiredRow.MatchStatus.UNKNOWN);
    }

    private long getExpiryTime(long timestamp) {
        return Objects.requireNonNull(rowState).schedule.getExpiryTime(timestamp);
    }

    private long getFingerprint(long hash) {
        return Fingerprints.hashValue(hash, context.backend.getCurrentKey());
    }

    void recordInsertion() {
        removedRowFingerprint = null;
    }

    /**
     * Records the retraction of one copy of {@code row}, and returns null if that copy is live.
     * Expired copies are retracted first, because a live copy also represents them in new results.
     */
    @Nullable ExpiredRow recordRetraction(RowData row) throws Exception {
        long hash = hasher.hashIdentity(row);
        long key = getPreviousGenerationKey(hash);
        TtlValue<Long> tombstone = hasGenerations ? tombstones.findLiveEntry(key) : null;
        if (tombstone == null && storedRowTest != null && storedRowTest.apply(row)) {
            // Under a later retention, its tombstone would be taken for that of an expired copy.
            tombstones.entries.remove(hash);
            return null;
        }
        if (tombstone == null) {
            key = hash;
            tombstone = tombstones.findLiveEntry(key);
        }
        if (tombstone == null) {
            return classifyUnknownRow(row);
        }
        boolean isUnmatched = tombstone.getUserValue() >= ONE_UNMATCHED_COPY;
        if (getCopyCount(tombstone) == 1) {
            tombstones.entries.remove(key);
            if (hasSharedTombstones()) {
                tombstones.removeCopy(getSharedKey(row));
            }
            removedRowFingerprint = hasRowExpired(tombstone) ? null : getFingerprint(hash);
        } else if (hasRowExpired(tombstone)) {
            tombstones.entries.put(
                    key,
                    tombstone.getUserValue() - 1 - (isUnmatched ? ONE_UNMATCHED_COPY : 0),
                    tombstone.getLastAccessTimestamp());
        }
        return hasRowExpired(tombstone)
                ? new ExpiredRow(
                        tombstone.getLastAccessTimestamp(),
                        isUnmatched
                                ? ExpiredRow.MatchStatus.UNMATCHED
                                : ExpiredRow.MatchStatus.MATCHED)
                : null;
    }

    /**
     * Derives the tombstones of the current key's rows from their timestamps. Its other tombstones
     * get an expiry time that is not in the future.
     */
    void rebuildTombstones() throws Exception {
        long now = context.clock.getCurrentTime();
        tombstones.entries.rewriteTimestamps(time -> Math.min(time, now));
        ExpiringState.EntryListener writer =
                (mapKey, entry, timestamp) -> {
                    long hash = hasher.hashEntry(mapKey, entry);
                    long expiryTime = getExpiryTime(timestamp);
                    if (expiryTime > now || tombstones.findLiveEntry(hash) == null) {
                        tombstones.entries.put(hash, encodeCounts(hash, entry), expiryTime);
                    }
                    writeSharedTombstone(mapKey, expiryTime, true);
                };
        if (rowState != null) {
            rowState.visitEntries(writer);
        }
    }
}
