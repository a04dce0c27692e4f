// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static io.scopedttl.runtime.state.PinnedTimestamps.PINNED;

import io.scopedttl.runtime.cleanup.OrphanSweeper;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The keys that have too many entries to rewrite them in each epoch. Their entries are pinned once,
 * and are removed when the key's entry in an owner state has expired.
 */
public final class PinnedKeys {
    public static final String STATE_NAME = ExpiringStateStore.STATE_NAME_PREFIX + "pinned-keys";

    private final ExpiringStateStore store;
    private final StateContext context;
    private final ExpiringState owner;
    private final List<ExpiringState> states;
    private final Runnable clearListener;

    /**
     * Has an entry for each key whose {@code states} may outlive {@code owner}. The entry has the
     * timestamp of their entries, so a savepoint or a migration unpins both together.
     */
    private final ExpiringValueState<Boolean> markers;

    /** False only if {@code markers} is empty, which saves a read for each row. */
    private boolean mayHaveMarkers = true;

    private @Nullable Object cachedKey;
    private long cachedMarkerTimestamp;
    private @Nullable OrphanSweeper sweeper;

    /**
     * The time source of {@code states} must return {@code PINNED} while {@link #isPinned}. {@code
     * clearListener} runs before the current key's entries are removed.
     */
    PinnedKeys(
            ExpiringStateStore store,
            ExpiringState owner,
            List<ExpiringState> states,
            Runnable clearListener)
            throws Exception {
        this.store = store;
        this.context = store.context;
        this.owner = owner;
        this.states = states;
        this.clearListener = clearListener;
        markers = store.createFlagState(STATE_NAME);
    }

    /** Must be called at the start of each access to a key, as a migration may rewrite markers. */
    void invalidateCachedMarker() {
        cachedKey = null;
    }

    boolean isPinned() {
        return getMarkerTimestamp() == PINNED;
    }

    /** Returns true if the current key is pinned, or was before a restore. */
    boolean hasMarker() {
        return getMarkerTimestamp() != ExpiringState.NO_TIMESTAMP;
    }

    private long getMarkerTimestamp() {
        if (!mayHaveMarkers) {
            return ExpiringState.NO_TIMESTAMP;
        }
        if (cachedKey != context.backend.getCurrentKey()) {
            cachedKey = context.backend.getCurrentKey();
            TtlValue<Boolean> marker = FunctionUtils.uncheckedSupplier(markers::getRawEntry).get();
            cachedMarkerTimestamp =
                    marker == null ? ExpiringState.NO_TIMESTAMP : marker.getLastAccessTimestamp();
        }
        return cachedMarkerTimestamp;
    }

    /** Pins all of the current key's entries, which must be live. */
    void pinEntries() throws Exception {
        for (ExpiringState state : states) {
            state.rewriteTimestamps(timestamp -> PINNED);
        }
        markers.update(true, PINNED);
        mayHaveMarkers = true;
        invalidateCachedMarker();
    }

    /**
     * Removes the current key's entries and returns true if it has a marker and its owner has
     * expired. A migration removes a stale marker as late as when the sweeper selects its key.
     */
    boolean clearIfExpired() throws Exception {
        invalidateCachedMarker();
        if (!hasMarker() || !owner.isExpired()) {
            return false;
        }
        clearListener.run();
        for (ExpiringState state : states) {
            Objects.requireNonNull(sweeper).clearState(state.name, state);
        }
        markers.clear();
        invalidateCachedMarker();
        return true;
    }

    /**
     * Gives the pinned entries a real timestamp in the savepoint, for a job that does not read the
     * markers. Those of expired keys are removed first, as that timestamp would revive them.
     */
    void beforeSavepoint() throws Exception {
        if (mayHaveMarkers) {
            context.forEachKey(markers.name, this::prepareKeyForSavepoint);
            // Stock Flink cannot restore event-time state.
            if (!context.clock.isEventTime()) {
                store.pinnedTimestamps.setReplacement(owner.getLatestTimestamp());
            }
        }
    }

    /**
     * Unpins an idle key whose owner is a state of Flink's, so that on stock Flink its entries do
     * not outlive that.
     */
    private void prepareKeyForSavepoint() throws Exception {
        if (clearIfExpired() || !isPinned() || owner.isAuxiliary() || context.clock.isEventTime()) {
            return;
        }
        long lastAccessTime = owner.getLastAccessTime();
        if (!owner.schedule.isSameEpoch(lastAccessTime, owner.getLatestTimestamp())) {
            for (ExpiringState state : states) {
                state.rewriteTimestamps(timestamp -> lastAccessTime);
            }
            markers.update(true, lastAccessTime);
            invalidateCachedMarker();
        }
    }

    /** Must be called before the first row. */
    StateCleaner createCleaner() throws IOException {
        try (Stream<Object> keys = context.streamKeys(markers.name)) {
            mayHaveMarkers = keys.findAny().isPresent();
        }
        OrphanSweeper cleaner =
                new OrphanSweeper(
                        markers.name,
                        markers.backendState,
                        owner.schedule,
                        context,
                        this::clearIfExpired);
        states.forEach(state -> cleaner.addCleanedState(state.name));
        sweeper = cleaner;
        return cleaner;
    }
}
