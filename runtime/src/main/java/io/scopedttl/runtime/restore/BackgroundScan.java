// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.rocks.StoredKeyCursor;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Migrates the keys that no record has used, one key group after another, and then removes the
 * group's markers.
 */
final class BackgroundScan implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundScan.class);
    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final StateContext context;
    private final PendingSteps steps;
    private final Collection<String> stateNames;
    private final long startNanos = System.nanoTime();
    private long lastLogNanos = startNanos;
    private long migratedKeyCount;

    /** Null between two key groups. */
    private @Nullable KeyGroupScan keys;

    private int keyGroup;
    private boolean isRemovingMarkers;

    BackgroundScan(ExpiryStrategy strategy, PendingSteps steps) {
        this.context = strategy.store.context;
        this.steps = steps;
        stateNames = new LinkedHashSet<>(strategy.getUntimestampedStateNames());
        strategy.store.getExpiringStates().forEach(state -> stateNames.add(state.name));
    }

    /**
     * Scans until no step is left or {@code timeoutNanos} have passed. It requires a step, and
     * changes the current key.
     */
    void scanKeys(long timeoutNanos) throws Exception {
        long sliceStartNanos = System.nanoTime();
        do {
            context.checkNotCancelled();
            scanNextKey();
        } while (!steps.isEmpty() && System.nanoTime() - sliceStartNanos < timeoutNanos);
        if (steps.isEmpty()) {
            LOG.info(
                    "Finished the state migration of {} after {} ms and {} keys in the background",
                    context.settings.getKind(),
                    TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos),
                    migratedKeyCount);
        }
    }

    private void scanNextKey() throws Exception {
        if (keys == null) {
            keyGroup = steps.getFirstKeyGroup();
            isRemovingMarkers = false;
            keys = new KeyGroupScan(context, stateNames, keyGroup);
            logProgress();
        }
        KeyGroupScan scan = keys;
        Object key = scan.readNextKey();
        if (key == null) {
            endPhase();
            return;
        }
        context.backend.setCurrentKey(key);
        if (isRemovingMarkers) {
            steps.removeCurrentMarker();
        } else {
            migrateCurrentKey(scan.cursor);
        }
    }

    private void migrateCurrentKey(@Nullable StoredKeyCursor cursor) throws Exception {
        List<MigrationStep> missingSteps = steps.findMissingSteps();
        if (!missingSteps.isEmpty()) {
            if (cursor != null) {
                // Any access since the cursor was opened would have applied the steps.
                cursor.preloadEntries();
            }
            steps.applySteps(missingSteps, cursor == null);
            migratedKeyCount++;
        }
        if (cursor != null) {
            steps.advanceScan(keyGroup, cursor.getKeyBytes());
        }
    }

    private void endPhase() throws IOException {
        close();
        int lastKeyGroup = KeyGroupScan.getLastKeyGroup(context, keyGroup);
        if (isRemovingMarkers) {
            steps.finishKeyGroup(lastKeyGroup);
        } else {
            steps.advanceScan(lastKeyGroup + 1, MigrationStep.NO_KEY);
            isRemovingMarkers = true;
            keys = new KeyGroupScan(context, List.of(PendingSteps.MARKER_STATE_NAME), keyGroup);
        }
    }

    private void logProgress() {
        if (System.nanoTime() - lastLogNanos >= LOG_INTERVAL_NANOS) {
            lastLogNanos = System.nanoTime();
            LOG.info(
                    "The state migration of {} is at key group {} of {}, after {} keys in the background",
                    context.settings.getKind(),
                    keyGroup,
                    ((AbstractKeyedStateBackend<?>) context.backend).getKeyGroupRange(),
                    migratedKeyCount);
        }
    }

    /**
     * Releases the backend's iterators. A further scan starts at the first unfinished key group.
     */
    @Override
    public void close() {
        if (keys != null) {
            keys.close();
            keys = null;
        }
    }
}
