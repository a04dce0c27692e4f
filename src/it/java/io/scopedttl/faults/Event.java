// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

/**
 * One input row, without its payload.
 *
 * @param index the position in the input, from 0
 * @param key the key of aggregates, Top-N and keep-last deduplication
 * @param generation the number of times that the key's state has expired before this row
 * @param category the argument of {@code COUNT(DISTINCT)}
 * @param pairKey the key of joins and keep-first deduplication; at most two rows share it
 * @param side 0 for the first row of a pair, and 1 for the second
 */
record Event(int index, long key, int generation, long category, long pairKey, int side) {
    private static final long SCORE_MULTIPLIER = 611_953;
    private static final long SCORE_MODULUS = 1_000_003;

    /** Returns a sort key that is unique among the first million rows, and not monotonic. */
    long getScore() {
        return index * SCORE_MULTIPLIER % SCORE_MODULUS;
    }

    /** Returns this row with keys that no other row has. */
    Event withUniqueKeys() {
        return new Event(index, index, 0, category, index, side);
    }
}
