// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.PinnedTimestamps;
import io.scopedttl.runtime.strategy.AggregateDataViews;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Aligns the timestamps in an aggregate's views with that of each key's accumulator. */
final class AggregateRealignment {

    private AggregateRealignment() {}

    static void realignCurrentKey(AggregateDataViews views) throws Exception {
        TtlValue<RowData> accumulator = views.getAccumulator().getRawEntry();
        for (ExpiringState view : views.getTimestampedViews()) {
            realignView(views, view, accumulator);
        }
    }

    private static void realignView(
            AggregateDataViews views, ExpiringState view, @Nullable TtlValue<RowData> accumulator)
            throws Exception {
        if (accumulator == null) {
            view.rewriteTimestamps(timestamp -> ExpiringState.NO_TIMESTAMP);
            return;
        }
        long lastAccessTime = accumulator.getLastAccessTimestamp();
        boolean isFullResult = views.isFullResultView(view);
        view.rewriteTimestamps(timestamp ->
                timestamp != PinnedTimestamps.PINNED && (isFullResult || timestamp > lastAccessTime)
                        ? view.schedule.alignToEpoch(lastAccessTime, timestamp)
                        : timestamp);
        views.refreshResultValue(view, accumulator.getUserValue(), lastAccessTime);
    }
}
