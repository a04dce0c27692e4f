// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.state.StateExpiryPolicy;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.state.State;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Defines expiry for one kind of operator: which states make up a key, which accesses refresh them,
 * and which keep-alive it emits.
 */
public abstract class ExpiryStrategy implements StateExpiryPolicy {
    public final ExpiringStateStore store;
    final StateContext context;
    final ExpirySettings settings;
    public final KeepAliveEmitter keepAliveEmitter;

    ExpiryStrategy(StateContext context, KeepAliveEmitter keepAliveEmitter) {
        this.context = context;
        this.settings = context.settings;
        this.keepAliveEmitter = keepAliveEmitter;
        this.store = new ExpiringStateStore(context, this);
    }

    @Override
    public Retention getRetention(String state) {
        return Retention.NEVER;
    }

    @Override
    public State wrapForOperator(String name, State state) throws Exception {
        return state;
    }

    /** Called once Flink's operator has created its states. */
    public void afterOpen() throws Exception {}

    /**
     * Creates the current key's entries in the auxiliary {@code state}, if that holds the access
     * times of a state without timestamps. Called for each key if the restored snapshot lacks
     * {@code state}.
     *
     * @param timerTimeMillis the time of the restore on the clock of {@link #getCleanupTimer}
     */
    public void initializeAccessTimes(ExpiringState state, long timerTimeMillis) throws Exception {}

    /**
     * Returns the states without timestamps whose keys need {@link #initializeAccessTimes} or have
     * a cleanup timer.
     */
    public Collection<String> getUntimestampedStateNames() {
        return List.of();
    }

    /**
     * Returns null unless Flink's operator, which must be open, has a cleanup timer for each key.
     */
    public @Nullable CleanupTimer getCleanupTimer() {
        return null;
    }

    /** Called before each row, watermark or timer. */
    public void beforeCall() throws Exception {}

    /** Called before each row, with the row's key as the current key. */
    public void beforeRow(RowData row) throws Exception {}

    /**
     * Called after {@link #beforeRow} . Returns true if it has applied {@code row}, which Flink's
     * operator then does not receive.
     */
    public boolean interceptRow(int inputIndex, RowData row) throws Exception {
        return false;
    }

    /**
     * Refreshes the entries that {@code refresh} refers to, creates none, and sends the keep-alives
     * of their results. Required for a kind that accepts refresh records.
     */
    public void processRefresh(Refresh refresh) throws Exception {
        throw new IllegalStateException(
                "operator kind " + settings.getKind() + " accepts no refresh records");
    }

    public void afterCall() throws Exception {}

    /**
     * Performs the writes that Flink's operator would perform during the snapshot, so that they
     * reach RocksDB in one batch.
     */
    public void beforeSnapshot() throws Exception {}

    /** Called before a snapshot that stock Flink, or a job with another retention, may restore. */
    public void beforeSavepoint() throws Exception {}

    /**
     * Writes back and empties the caches of Flink's operator, so that its state can be rewritten.
     */
    public void evictCaches() throws Exception {}

    /**
     * Returns true if a cache of Flink's operator has the current key, whose state may be
     * unwritten.
     */
    boolean isCurrentKeyCached() {
        return false;
    }

    /** Removes the current key's pinned entries if it has expired, as they would appear live. */
    void removeExpiredPinnedKey() throws Exception {}

    /** Returns null unless the keys are buckets that expire with their group. */
    public @Nullable BucketIndex getBucketIndex() {
        return null;
    }

    /** Creates the cleaners for states that have no TTL timestamps. */
    public List<StateCleaner> createCleaners() throws IOException {
        return List.of();
    }

    /**
     * Returns the refresh policy of state whose TTL starts at its write: reads refresh it only
     * under REFRESH_ON_READ.
     */
    final RefreshPolicy getOptInRefreshPolicy() {
        return settings.hasOption(Retention.Option.REFRESH_ON_READ)
                ? RefreshPolicy.SCAN
                : RefreshPolicy.NONE;
    }
}
