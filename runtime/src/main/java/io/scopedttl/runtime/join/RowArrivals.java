// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.time.EventTime;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;

/**
 * Keeps the time on the operator's clock at which each row of one join input was last added.
 *
 * <p>A row's TTL timestamp cannot serve as this time: it may be missing, refreshed, or an event
 * time ahead of the watermark.
 */
final class RowArrivals {
    private static final TtlValue<Long> NO_ENTRY = new TtlValue<>(0L, 0);

    // The values of the flag of a restored row. It has met each expired row of the other inputs, or
    // possibly only those without a tombstone.
    private static final long MET_ALL = -1;
    private static final long MET_OLDEST = -2;

    private final HashedState arrivals;
    private final StateContext context;
    private final JoinRowHasher hasher;

    /** True if equal rows share an entry, and can be retracted one at a time. */
    private final boolean countsCopies;

    /**
     * Keeps the entry that a row had before its retraction, {@link #NO_ENTRY}, or the flag of an
     * expired row.
     */
    private final RepeatedRowDetector<TtlValue<Long>> repeatDetector;

    RowArrivals(
            HashedState arrivals,
            StateContext context,
            JoinRowHasher hasher,
            boolean countsCopies) {
        this.arrivals = arrivals;
        this.context = context;
        this.hasher = hasher;
        this.countsCopies = countsCopies;
        repeatDetector = new RepeatedRowDetector<>(context, hasher);
    }

    void recordArrival(RowData row) throws Exception {
        long hash = hasher.hashIdentity(row);
        long now = context.clock.getCurrentTime();
        TtlValue<Long> previous = repeatDetector.recordInsertion(row);
        boolean hasExpired = previous != null && previous.getUserValue() < 0;
        if (previous != null && hasExpired) {
            arrivals.entries.put(getRestoredFlagKey(row), previous.getUserValue(), now);
        }
        if (previous != null && !hasExpired) {
            if (previous.getUserValue() > 0) {
                arrivals.entries.put(
                        hash, previous.getUserValue(), previous.getLastAccessTimestamp());
            }
        } else if (now > EventTime.EARLIEST) {
            if (countsCopies) {
                arrivals.addCopy(hash, now);
            } else {
                arrivals.entries.put(hash, 1L, now);
            }
        }
    }

    /**
     * Removes the arrival time of {@code row} with its last copy, so that the state does not grow
     * with the number of updates.
     *
     * @param isRestoredOnRepeat true if the time is to be restored if {@code row} is added again
     *     soon, because its pairs with expired rows remain downstream
     */
    void recordRetraction(RowData row, boolean isRestoredOnRepeat) throws Exception {
        TtlValue<Long> arrival = arrivals.removeCopy(hasher.hashIdentity(row));
        if (isRestoredOnRepeat) {
            repeatDetector.recordRetraction(row, arrival == null ? NO_ENTRY : arrival);
        }
    }

    /**
     * Records the retraction of the expired {@code row}, so that it counts as restored if it is
     * added again next.
     */
    void recordLateRetraction(RowData row, boolean hasMetAll) {
        repeatDetector.recordRetraction(row, new TtlValue<>(hasMetAll ? MET_ALL : MET_OLDEST, 0));
    }

    /** The flag does not apply to a later row with the same unique key. */
    private long getRestoredFlagKey(RowData row) {
        return hasher.hashContent(row) + 1;
    }

    /**
     * Returns true if {@code row} was repeated after it had expired, and may have a pair with
     * {@code expiredRow} from before.
     */
    boolean hasMetBeforeExpiry(RowData row, ExpiredRow expiredRow) throws Exception {
        TtlValue<Long> flag = arrivals.findLiveEntry(getRestoredFlagKey(row));
        return flag != null
                && (flag.getUserValue() == MET_ALL
                        || expiredRow.matchStatus == ExpiredRow.MatchStatus.UNKNOWN);
    }

    /** Returns true also if {@code row} is so old that its arrival time has expired. */
    boolean hasArrivedBefore(RowData row, long time) throws Exception {
        TtlValue<Long> arrival = arrivals.findLiveEntry(hasher.hashIdentity(row));
        return arrival == null || arrival.getLastAccessTimestamp() < time;
    }
}
