// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.io.Serializable;
import java.util.Base64;
import java.util.Random;

/**
 * The input of a scenario. Each row is a function of its index, so a source can replay it.
 *
 * <p>An entry is kept for at least one TTL and is gone after 1.5 TTL. No row depends on an entry of
 * an age in between, so each query has exactly one correct result:
 *
 * <ul>
 *   <li>A live key recurs four times in a TTL, and its categories at least once.
 *   <li>A single-use key never recurs.
 *   <li>A probe key recurs after five TTLs, and must start with empty state.
 *   <li>The two rows of a pair are half a TTL apart.
 * </ul>
 *
 * @param rowsPerTtl the shortest event-time retention of the scenario, as a number of rows
 * @param liveKeyStride the distance between two rows that have a live key
 * @param payloadLength the mean payload length; three rows have 2 MB regardless of it
 */
record Workload(
        int rowCount,
        int rowsPerTtl,
        int liveKeyStride,
        int payloadLength,
        boolean hasProbeKeys,
        long startMillis,
        long millisPerRow)
        implements Serializable {
    static final int MIN_ROWS_PER_TTL = 32;

    private static final int OUTLIER_LENGTH = 2 << 20;
    private static final long FIRST_SINGLE_USE_KEY = 1_000_000;

    /** Incompressible, so that RocksDB's files are as large as the state. */
    private static final String RANDOM_TEXT = createRandomText();

    Event getEvent(int index) {
        int pairDistance = rowsPerTtl / 2;
        int side = index / pairDistance % 2;
        long pairKey = index % 5 == 0 ? -1L - index : index - (long) side * pairDistance;
        int strideIndex = index / liveKeyStride;
        if (index % liveKeyStride == 0) {
            int liveKeyCount = rowsPerTtl / 4 / liveKeyStride;
            int phase = strideIndex / liveKeyCount % 3;
            long category = phase == 2 ? 2L + index : phase;
            return new Event(index, strideIndex % liveKeyCount, 0, category, pairKey, side);
        }
        int probeStride = 7 * liveKeyStride;
        if (hasProbeKeys && index % probeStride == 1) {
            int period = Math.ceilDiv(5 * rowsPerTtl, probeStride) * probeStride;
            return new Event(index, -1L - index % period, index / period, 0, pairKey, side);
        }
        return new Event(index, FIRST_SINGLE_USE_KEY + index, 0, 0, pairKey, side);
    }

    /** Returns a unique string. Payloads sort in the order of their rows' scores. */
    String getPayload(Event event) {
        int score = (int) event.getScore();
        int index = event.index();
        boolean isOutlier = index % (rowCount / 3) == 5 && index % liveKeyStride != 0;
        int length = isOutlier ? OUTLIER_LENGTH : payloadLength / 2 + score % payloadLength;
        return (10_000_000 + score) + RANDOM_TEXT.substring(score, score + length);
    }

    long getTimestampMillis(int index) {
        return startMillis + index * millisPerRow;
    }

    long getTtlMillis() {
        return rowsPerTtl * millisPerRow;
    }

    private static String createRandomText() {
        byte[] bytes = new byte[3 << 20];
        new Random(0).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
