// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.memory.MemoryShare;
import java.util.LongSummaryStatistics;
import java.util.function.IntConsumer;

/**
 * A bounded open-addressing hash table of the tracked entries, stored as columns of longs.
 *
 * <p>The upper 32 bits of an entry's hash are its rank, and entries whose rank is below {@code
 * rankLimit} are tracked. When the table is full, the limit is lowered. If most entries have long
 * expired, or are far older than any entry that has returned, the old ones are downsampled instead.
 * So under an unbounded key space, the number of sampled returns keeps growing with time.
 */
final class SampleTable {
    static final int ABSENT = -1;

    private static final double RANK_COUNT = 0x1p32;
    private static final int INITIAL_SLOTS = 48;
    private static final double MAX_LOAD_FACTOR = 0.8;
    private static final double DOWNSAMPLED_LOAD_FACTOR = 0.7;
    private static final double DOWNSAMPLING_FACTOR = 0.875;

    /**
     * The maximum sampling rate once not all entries fit. A higher rate would cost CPU time and add
     * little accuracy.
     */
    private static final double MAX_SAMPLING_RATE = 0.125;

    private static final int MAX_ENTRIES_PER_RECENT_ENTRY = 16;
    private static final long MIN_RETURN_AGE_MILLIS = 1000;
    private static final double RETURN_AGE_MARGIN = 1.25;
    private static final int ID_COLUMN = 0;
    private static final int TIME_COLUMN = 1;

    /** The index of the first column that is available to an access tracker. */
    static final int FIRST_EXTRA_COLUMN = 2;

    private final MemoryShare share;
    private final int maxSlots;
    private final long maxLiveAgeMillis;

    /**
     * The column of an entry's last arrival time, shifted left by one bit that is set once the
     * entry has returned. {@link #ABSENT} if the arrival time is the entry's time.
     */
    private final int arrivalColumn;

    /** Ages are measured from this time, because the times of consecutive rows may decrease. */
    private long latestTime = Long.MIN_VALUE;

    /** The greatest age at which an entry has returned, or zero before the first return. */
    private long maxReturnAgeMillis;

    private long[][] columns;
    private int size;
    private long rankLimit = (long) RANK_COUNT;

    /** Beyond this age, the rank limit is inversely proportional to an entry's age. */
    private double decayAgeMillis = Double.POSITIVE_INFINITY;

    /**
     * Creates an empty table that grows to at most {@code maxSlots} slots.
     *
     * @param maxLiveAgeMillis the age up to which an entry may be live
     */
    SampleTable(
            int maxSlots,
            int extraColumnCount,
            boolean hasArrivalTimes,
            long maxLiveAgeMillis,
            MemoryShare share) {
        this.share = share;
        this.maxSlots = maxSlots;
        this.maxLiveAgeMillis = maxLiveAgeMillis;
        int columnCount = FIRST_EXTRA_COLUMN + extraColumnCount;
        arrivalColumn = hasArrivalTimes ? columnCount++ : ABSENT;
        columns = new long[columnCount][INITIAL_SLOTS];
    }

    boolean isSampled(long id) {
        return id >>> Integer.SIZE < rankLimit;
    }

    boolean isExact() {
        return rankLimit == RANK_COUNT && Double.isInfinite(decayAgeMillis);
    }

    int size() {
        return size;
    }

    long getSizeBytes() {
        return getSizeBytes(columns[ID_COLUMN].length);
    }

    private long getSizeBytes(int slotCount) {
        return (long) Long.BYTES * columns.length * slotCount;
    }

    /** Shrinks the table until it fits its share of the task slot's memory budget. */
    void shrinkToBudget(long now) {
        latestTime = Math.max(latestTime, now);
        while (!share.tryReserve(getSizeBytes()) && columns[ID_COLUMN].length > INITIAL_SLOTS) {
            int slotCount = Math.max(INITIAL_SLOTS, columns[ID_COLUMN].length / 2);
            downsampleEntries(slotCount);
            resizeColumns(slotCount);
        }
    }

    /** Returns the number of entries that one live sampled entry represents. */
    double getWeight() {
        return RANK_COUNT / rankLimit;
    }

    /**
     * Returns the number of entries that {@code slot} represents at its age, or zero if the next
     * downsampling removes it.
     */
    double getWeight(int slot, long now) {
        double ageMillis = (double) Math.max(now, latestTime) - getTime(slot);
        if (ageMillis <= decayAgeMillis) {
            return getWeight();
        }
        double decayedRankLimit = rankLimit * decayAgeMillis / ageMillis;
        return getId(slot) >>> Integer.SIZE < decayedRankLimit ? RANK_COUNT / decayedRankLimit : 0;
    }

    long getId(int slot) {
        return columns[ID_COLUMN][slot];
    }

    long getTime(int slot) {
        return columns[TIME_COLUMN][slot];
    }

    /**
     * Advances the time of {@code slot} to {@code time}. Never decreases it, because under event
     * time rows may arrive out of order.
     */
    void refreshTime(int slot, long time) {
        columns[TIME_COLUMN][slot] = Math.max(getTime(slot), time);
    }

    long getArrivalTime(int slot) {
        return arrivalColumn == ABSENT ? getTime(slot) : columns[arrivalColumn][slot] >> 1;
    }

    boolean hasReturned(int slot) {
        return arrivalColumn == ABSENT || (columns[arrivalColumn][slot] & 1) != 0;
    }

    /** Advances the arrival time of {@code slot} to {@code time}, and never decreases it. */
    void advanceArrivalTime(int slot, long time, boolean isReturn) {
        if (arrivalColumn != ABSENT) {
            columns[arrivalColumn][slot] =
                    Math.max(getArrivalTime(slot), time) << 1
                            | (isReturn || hasReturned(slot) ? 1 : 0);
        }
    }

    /** Records that the entry in {@code slot} has returned, so that entries of its age are kept. */
    void recordReturnAge(int slot, long now) {
        long ageMillis = Math.max(now, latestTime) - getTime(slot);
        maxReturnAgeMillis =
                Math.max(maxReturnAgeMillis, Math.max(MIN_RETURN_AGE_MILLIS, ageMillis));
    }

    /** Returns true if a live entry with a sampled id may have been dropped because of its age. */
    boolean dropsLiveEntries() {
        return decayAgeMillis < maxLiveAgeMillis;
    }

    /** Returns the age up to which all entries must have the same sampling rate. */
    private long getUniformAgeMillis() {
        return maxReturnAgeMillis == 0
                ? maxLiveAgeMillis
                : Math.min(maxLiveAgeMillis, maxReturnAgeMillis);
    }

    long getValue(int slot, int column) {
        return columns[column][slot];
    }

    void setValue(int slot, int column, long value) {
        columns[column][slot] = value;
    }

    /**
     * Returns the slot of {@code id}, which must not be zero, or {@link #ABSENT}. The slot is valid
     * until an entry is added or removed.
     */
    int findSlot(long id) {
        int slot = probeSlot(id);
        return getId(slot) == id ? slot : ABSENT;
    }

    private int probeSlot(long id) {
        long[] ids = columns[ID_COLUMN];
        int slot = getInitialSlot(id);
        while (ids[slot] != 0 && ids[slot] != id) {
            slot = getNextSlot(slot);
        }
        return slot;
    }

    private int getInitialSlot(long id) {
        long mixedHash = (id * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
        return (int) ((mixedHash * columns[ID_COLUMN].length) >>> Integer.SIZE);
    }

    private int getNextSlot(int slot) {
        return slot + 1 == columns[ID_COLUMN].length ? 0 : slot + 1;
    }

    /**
     * Adds {@code id}, which must not be in the table, and returns its slot. Returns {@link
     * #ABSENT} if downsampling has lowered {@code rankLimit} below its rank.
     */
    int add(long id, long now) {
        shrinkToBudget(now);
        if (decayAgeMillis < getUniformAgeMillis()) {
            raiseDecayAge();
        }
        int slotCount = columns[ID_COLUMN].length;
        if (size >= MAX_LOAD_FACTOR * slotCount) {
            int grownCount = Math.min(maxSlots, 2 * slotCount);
            if (grownCount > slotCount && share.tryReserve(getSizeBytes(grownCount))) {
                resizeColumns(grownCount);
            } else {
                downsampleEntries(slotCount);
            }
        }
        if (!isSampled(id)) {
            return ABSENT;
        }
        int slot = probeSlot(id);
        columns[ID_COLUMN][slot] = id;
        columns[TIME_COLUMN][slot] = now;
        if (arrivalColumn != ABSENT) {
            columns[arrivalColumn][slot] = now << 1;
        }
        size++;
        return slot;
    }

    /**
     * Removes the entry in {@code slot}, and shifts later entries into the gap so that linear
     * probing still finds them.
     */
    void remove(int slot) {
        int slotCount = columns[ID_COLUMN].length;
        int gap = slot;
        for (int nextSlot = getNextSlot(gap);
                getId(nextSlot) != 0;
                nextSlot = getNextSlot(nextSlot)) {
            if (Math.floorMod(nextSlot - getInitialSlot(getId(nextSlot)), slotCount)
                    >= Math.floorMod(nextSlot - gap, slotCount)) {
                for (long[] column : columns) {
                    column[gap] = column[nextSlot];
                }
                gap = nextSlot;
            }
        }
        for (long[] column : columns) {
            column[gap] = 0;
        }
        size--;
    }

    void forEach(IntConsumer action) {
        long[] ids = columns[ID_COLUMN];
        for (int slot = 0; slot < ids.length; slot++) {
            if (ids[slot] != 0) {
                action.accept(slot);
            }
        }
    }

    private void resizeColumns(int slotCount) {
        long[][] oldColumns = columns;
        columns = new long[oldColumns.length][slotCount];
        for (int from = 0; from < oldColumns[ID_COLUMN].length; from++) {
            if (oldColumns[ID_COLUMN][from] != 0) {
                int to = probeSlot(oldColumns[ID_COLUMN][from]);
                for (int column = 0; column < oldColumns.length; column++) {
                    columns[column][to] = oldColumns[column][from];
                }
            }
        }
    }

    private void downsampleEntries(int slotCount) {
        // Entries that have aged out since the last pass may free enough slots.
        if (Double.isFinite(decayAgeMillis)) {
            removeUnsampledEntries();
        }
        long uniformAgeMillis = getUniformAgeMillis();
        while (size > DOWNSAMPLED_LOAD_FACTOR * slotCount) {
            LongSummaryStatistics oldAges = new LongSummaryStatistics();
            forEach(slot -> {
                if (latestTime - getTime(slot) > uniformAgeMillis) {
                    oldAges.accept(latestTime - getTime(slot));
                }
            });
            if (rankLimit < RANK_COUNT
                    && decayAgeMillis > uniformAgeMillis
                    && (size - oldAges.getCount()) * MAX_ENTRIES_PER_RECENT_ENTRY < size) {
                decayAgeMillis =
                        Math.max(
                                (double) uniformAgeMillis,
                                Math.min(decayAgeMillis, (double) oldAges.getMax())
                                        * DOWNSAMPLING_FACTOR
                                        * DOWNSAMPLING_FACTOR);
            } else {
                double lowerLimit = rankLimit * DOWNSAMPLING_FACTOR;
                rankLimit = (long) Math.min(lowerLimit, RANK_COUNT * MAX_SAMPLING_RATE);
            }
            removeUnsampledEntries();
        }
    }

    /**
     * Extends the uniform sampling rate to the age of the oldest return. The rate of no age rises,
     * because the entries that it would need have been dropped.
     */
    private void raiseDecayAge() {
        double raisedAgeMillis =
                Math.min((double) maxLiveAgeMillis, RETURN_AGE_MARGIN * maxReturnAgeMillis);
        rankLimit = Math.max(1, (long) (rankLimit * decayAgeMillis / raisedAgeMillis));
        decayAgeMillis = raisedAgeMillis;
        removeUnsampledEntries();
    }

    private void removeUnsampledEntries() {
        for (int slot = 0; slot < columns[ID_COLUMN].length; slot++) {
            while (getId(slot) != 0
                    && (!isSampled(getId(slot)) || getWeight(slot, latestTime) == 0)) {
                remove(slot);
            }
        }
    }
}
