// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.time.EventTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * Estimates the event time at which the current row of one input arrived: the greatest row time so
 * far in the row's split. Unlike the watermark, it depends on neither the throughput nor the
 * watermark interval, and unlike the row's own time, it shows how late a retry is.
 *
 * <p>A row does not carry its split. But a source reads each split in batches, so after {@link
 * #REWIND_ROW_COUNT} consecutive rows behind the frontier, the clock rewinds to them. A burst of
 * retries has the same timestamps, so the rewind is confirmed only by a row that is no repeat. An
 * action that needs the arrival time of a row behind the frontier is deferred until later rows have
 * resolved it.
 *
 * <p>A row's channel is known. A row that is no repeat arrives no later than that channel's
 * frontier, however finely the channels interleave. A repeat may, because a channel can consist of
 * retries.
 */
final class ArrivalClock {
    static final int REWIND_ROW_COUNT = 8;
    private static final int MAX_DEFERRED_COUNT = 128;
    private static final long NO_REWIND = Long.MIN_VALUE;

    private final List<DeferredAction> deferredActions = new ArrayList<>();
    private final ChannelFrontiers channels;
    private long frontier = EventTime.EARLIEST;

    // The consecutive rows behind the frontier: their count, their greatest time, the index of
    // their first deferred action, and whether one of them is no repeat.
    private int behindRowCount;
    private long behindFrontier;
    private int firstBehindIndex;
    private boolean hasNewRowBehind;

    /** The frontier before an unconfirmed rewind, or {@link #NO_REWIND}. */
    private long frontierBeforeRewind = NO_REWIND;

    private long repeatCountSinceRewind;
    private long maxSkewMillis;
    private long maxRewindMillis;

    private static final class DeferredAction {
        final LongConsumer action;

        /** The arrival time if the row turns out to start a batch of a lagging split. */
        final long rewoundTime;

        long time;

        DeferredAction(LongConsumer action, long time, long rewoundTime) {
            this.action = action;
            this.time = time;
            this.rewoundTime = rewoundTime;
        }
    }

    ArrivalClock(Supplier<Object> channelReader) {
        channels = new ChannelFrontiers(channelReader);
    }

    void onRow(long rowTime) {
        channels.onRow(rowTime);

        if (rowTime >= frontier) {
            frontier = rowTime;
            behindRowCount = 0;
            if (frontierBeforeRewind == NO_REWIND
                    ? !deferredActions.isEmpty()
                    : rowTime >= frontierBeforeRewind) {
                endRewind(0);
            }
            return;
        }
        if (behindRowCount++ == 0) {
            behindFrontier = rowTime;
            firstBehindIndex = deferredActions.size();
            hasNewRowBehind = false;
        }
        behindFrontier = Math.max(behindFrontier, rowTime);
        if (behindRowCount == REWIND_ROW_COUNT) {
            rewindFrontier();
        }
    }

    private void rewindFrontier() {
        for (int index = firstBehindIndex; index < deferredActions.size(); index++) {
            deferredActions.get(index).time = deferredActions.get(index).rewoundTime;
        }
        frontierBeforeRewind = Math.max(frontierBeforeRewind, frontier);
        frontier = behindFrontier;
        behindRowCount = 0;
        if (hasNewRowBehind) {
            endRewind(frontierBeforeRewind - frontier);
        }
    }

    /**
     * Reports that the current row is no repeat: it creates an entry, or differs in time from its
     * entry.
     */
    void onNewRow() {

        if (behindRowCount > 0) {
            hasNewRowBehind = true;
        } else if (frontierBeforeRewind != NO_REWIND) {
            endRewind(frontierBeforeRewind - frontier);
        }
    }

    /** {@code skewMillis} is the lag of the split that a new row has confirmed, or zero. */
    private void endRewind(long skewMillis) {
        maxSkewMillis = Math.max(maxSkewMillis, skewMillis);
        runDeferredActions(skewMillis);
        frontierBeforeRewind = NO_REWIND;
        repeatCountSinceRewind = 0;
    }

    /** Runs the deferred actions with the arrival times that the rows so far indicate. */
    void flush() {
        runDeferredActions(0);
    }

    private void runDeferredActions(long skewMillis) {
        // A sparse sample may contain no new row of a lagging batch. So a few repeats are
        // attributed to a split if splits are known to lag that far.
        long maxLagMillis =
                2 * (repeatCountSinceRewind < REWIND_ROW_COUNT ? maxSkewMillis : skewMillis);
        for (DeferredAction deferred : deferredActions) {
            long lagMillis = Math.max(frontierBeforeRewind, deferred.time) - deferred.time;
            deferred.action.accept(lagMillis > maxLagMillis ? frontierBeforeRewind : deferred.time);
            maxRewindMillis =
                    Math.max(
                            maxRewindMillis,
                            repeatCountSinceRewind < MAX_DEFERRED_COUNT ? 0 : lagMillis);
        }
        deferredActions.clear();
        firstBehindIndex = 0;
    }

    /** Returns true if {@link #getFrontier} is the current row's arrival time. */
    boolean isResolved() {
        return behindRowCount == 0 && frontierBeforeRewind == NO_REWIND;
    }

    long getFrontier() {
        return frontier;
    }

    /**
     * Passes the current row's arrival time to {@code action} once it is resolved. That time is at
     * least {@code accessTime}.
     */
    void runAtArrival(long accessTime, LongConsumer action) {
        if (isResolved()) {
            action.accept(Math.max(accessTime, frontier));
            return;
        }
        deferredActions.add(
                new DeferredAction(
                        time -> action.accept(Math.max(accessTime, time)),
                        frontier,
                        behindRowCount == 0 ? frontier : behindFrontier));
        repeatCountSinceRewind += frontierBeforeRewind == NO_REWIND ? 0 : 1;
        if (deferredActions.size() == MAX_DEFERRED_COUNT) {
            flush();
        }
    }

    /** Like {@link #runAtArrival}, for a row that is no repeat. */
    void runAtArrivalOfNewRow(long accessTime, LongConsumer action) {
        long latestTime = Math.max(accessTime, channels.getCurrentFrontier());
        runAtArrival(accessTime, time -> action.accept(Math.min(time, latestTime)));
    }

    /** Returns the greatest confirmed lag of one split behind another. */
    long getMaxSkewMillis() {
        return maxSkewMillis;
    }

    /** Like {@link #getMaxSkewMillis}, including long runs of repeats, which may be a split's. */
    long getMaxRewindMillis() {
        return Math.max(maxSkewMillis, maxRewindMillis);
    }
}
