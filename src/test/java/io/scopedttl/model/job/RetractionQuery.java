// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.release.SupportedFlinkVersions;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A generated query under RETRACT_ON_EXPIRY, and its counterpart for a batch job.
 *
 * @param batchSelect reads the live rows of each table. It computes many results at once, as each
 *     of its relations has the further column {@code w}, which numbers them.
 * @param ttlMillisByTable the retention of each table, or 0 if it is exempt
 * @param isUpsert true if the sink has the primary key {@code id}
 */
public record RetractionQuery(
        Query streaming,
        String batchSelect,
        boolean isEventTime,
        long ttlMillis,
        Map<SourceTable, Long> ttlMillisByTable,
        boolean isUpsert) {
    /** The result of an inner scope: the count of all rows of {@code ev} so far, for each k. */
    public static final String INNER_COUNTS = "counts";

    /** The rows of {@code ev} among which a keep-first deduplication by event time has chosen. */
    public static final String FIRST_CANDIDATES = "candidates";

    /**
     * Returns true if a keep-first deduplication by event time is Flink's append-only one, which
     * drops late rows and waits for the watermark.
     */
    boolean deduplicatesAtWatermark() {
        return ttlMillisByTable.getOrDefault(SourceTable.EV, 0L) == 0
                && !streaming.isBatched()
                && !Set.of("1.20", "2.0").contains(SupportedFlinkVersions.getCurrentVersion());
    }

    public boolean hasUnboundedState() {
        return ttlMillisByTable.containsValue(0L) || batchSelect.contains(INNER_COUNTS);
    }

    public Query createUnhintedQuery() {
        return new Query(
                List.of(),
                streaming.sink(),
                streaming.insert().replaceAll("/\\*\\+.*?\\*/", ""),
                List.of(),
                streaming.settings(),
                ttlMillis,
                0,
                Set.of());
    }

    @Override
    public String toString() {
        return streaming.toString();
    }
}
