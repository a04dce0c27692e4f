// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.PinnedTimestamps;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * Expires the views of which any entry may appear in the result together with the accumulator. The
 * views of a small key are moved to the accumulator's epoch, and the backend frees them. A large
 * key joins the {@link PinnedKeys}.
 */
final class FullResultViews {
    /** A key with more entries in these views is pinned. */
    private static final int MAX_UNPINNED_ENTRIES = 64;

    /** The mean number of view accesses between two size checks within an epoch. */
    private static final int ACCESSES_PER_SIZE_CHECK = 256;

    final PinnedKeys pinnedKeys;
    private final ExpiryClock clock;
    private final ExpiringState accumulator;
    private final List<ExpiringState> views;

    /** Random intervals cannot skip a key of a periodic input. */
    private final SplittableRandom random = new SplittableRandom(0);

    private long accessesUntilSizeCheck = ACCESSES_PER_SIZE_CHECK;

    FullResultViews(ExpiringStateStore store, ExpiringState accumulator, List<ExpiringState> views)
            throws Exception {
        this.clock = store.context.clock;
        this.accumulator = accumulator;
        this.views = views;
        List<ExpiringState> pinnableViews =
                views.stream().filter(FullResultViews::isPinnable).collect(Collectors.toList());
        pinnedKeys = new PinnedKeys(store, accumulator, pinnableViews, () -> {});
        pinnableViews.forEach(view -> view.setTimeSource(this::recordAccessAndGetTime));
    }

    /** A value state is one entry, and an OVER window may access it before the accumulator. */
    private static boolean isPinnable(ExpiringState view) {
        return !(view instanceof ExpiringValueState);
    }

    private long recordAccessAndGetTime() {
        accessesUntilSizeCheck--;
        return pinnedKeys.isPinned() ? PinnedTimestamps.PINNED : clock.getAccessTime();
    }

    /** Removes the entries of an expired key that the sweeper has not reached yet. */
    void afterAccumulatorRead(boolean isPresent) throws Exception {
        if (isPresent) {
            pinnedKeys.invalidateCachedMarker();
        } else {
            pinnedKeys.clearIfExpired();
        }
    }

    /**
     * Makes the current key's entries live as long as an accumulator with the timestamp {@code
     * now}.
     */
    void beforeAccumulatorWrite(long now, boolean isFirstInEpoch) throws Exception {
        boolean isSizeCheckDue = accessesUntilSizeCheck < 0;
        if (isSizeCheckDue) {
            accessesUntilSizeCheck = random.nextInt(2 * ACCESSES_PER_SIZE_CHECK);
        } else if (!isFirstInEpoch) {
            return;
        }
        boolean isPinned = pinnedKeys.isPinned();
        long expiryCutoff = accumulator.getExpiryCutoff();
        long[] entryCount = {0};
        for (ExpiringState view : views) {
            boolean isPinnable = isPinnable(view);
            if (isPinned && isPinnable) {
                continue;
            }
            view.rewriteTimestamps(timestamp -> {
                if (timestamp < expiryCutoff) {
                    return ExpiringState.NO_TIMESTAMP;
                }
                return isPinnable && ++entryCount[0] > MAX_UNPINNED_ENTRIES
                        ? timestamp
                        : view.schedule.alignToEpoch(now, timestamp);
            });
        }
        if (entryCount[0] > MAX_UNPINNED_ENTRIES) {
            pinnedKeys.pinEntries();
        }
    }
}
