// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

/** What is known about a retracted row that is no longer in the state. */
final class ExpiredRow {
    /** Whether the row had a match when it expired. */
    enum MatchStatus {
        MATCHED,
        UNMATCHED,
        /** The row's tombstone has expired too. */
        UNKNOWN
    }

    /** The time at which the row expired, or an upper bound on it if it has no tombstone. */
    final long expiryTime;

    final MatchStatus matchStatus;

    ExpiredRow(long expiryTime, MatchStatus matchStatus) {
        this.expiryTime = expiryTime;
        this.matchStatus = matchStatus;
    }
}
