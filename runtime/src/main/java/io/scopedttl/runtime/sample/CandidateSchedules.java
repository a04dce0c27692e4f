// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.usage.CandidateRetentions;

/** The expiry schedule of each retention in {@link CandidateRetentions}. */
final class CandidateSchedules {
    static final int SIZE = CandidateRetentions.COUNT;

    private static final ExpirySchedule[] SCHEDULES =
            CandidateRetentions.VALUES.stream()
                    .map(candidate -> new ExpirySchedule(candidate.getTtl().toMillis()))
                    .toArray(ExpirySchedule[]::new);

    private CandidateSchedules() {}

    static ExpirySchedule getSchedule(int candidate) {
        return SCHEDULES[candidate];
    }

    /**
     * Returns the number of candidate retentions, from the shortest, under which an entry with
     * {@code timestamp} has expired at {@code now}.
     */
    static int countExpiredCandidates(long timestamp, long now) {
        if (now - timestamp < SCHEDULES[0].ttlMillis) {
            return 0;
        }
        int low = 0;
        int high = SIZE;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (SCHEDULES[middle].getExpiryTime(timestamp) <= now) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
