// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.StateBackendAccessor;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.KeyGroupWatermarks;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot records about the expiry of its entries.
 *
 * <p>A snapshot records its TTLs and its time as metadata. The metadata uses only Flink's
 * serializers, so stock Flink copies it into later snapshots without reading it. Such stale
 * metadata is detected by its checkpoint id.
 */
public final class TtlRestoreMetadata {

    private static final String CHECKPOINT_KEY = "#checkpoint";
    private static final String CURRENT_TIME_KEY = "#now";
    private static final String LATEST_ACCESS_KEY = "#latest";

    private static final String RETENTION_KEY = "#retention";
    private static final String ALIGNED_KEY = "#aligned";
    private static final String KEY_GROUPS_KEY = "#key-groups";
    private static final String FORMER_TTL_PREFIX = "#former-";

    /** The steps of a migration that was unfinished at the snapshot. */
    final List<MigrationStep> pendingSteps;

    private final OperatorStateBackend operatorState;
    private final KeyGroupWatermarks watermarks;

    /** The first key group of this subtask in the upper 32 bits, and the last one in the lower. */
    private final long keyGroups;

    /**
     * The restored metadata: the keys above, and each state's TTL by its name. Empty if there is no
     * valid metadata.
     */
    private final Map<String, Long> restoredMetadata;

    private final Set<String> freshStateNames = new HashSet<>();
    private final Map<String, Long> formerTtls = new HashMap<>();

    public TtlRestoreMetadata(
            OperatorStateBackend operatorState, long checkpointId, KeyGroupRange range)
            throws Exception {
        watermarks = KeyGroupWatermarks.readAndRemove(operatorState, range);
        pendingSteps = MigrationStep.readAndRemoveSteps(operatorState, checkpointId, range);
        this.operatorState = operatorState;
        keyGroups = ((long) range.getStartKeyGroup() << Integer.SIZE) | range.getEndKeyGroup();
        Map<String, Long> metadata =
                StateBackendAccessor.readAndRemoveState(operatorState, createDescriptor());
        restoredMetadata =
                Objects.equals(metadata.get(CHECKPOINT_KEY), checkpointId) ? metadata : Map.of();
    }

    private static MapStateDescriptor<String, Long> createDescriptor() {
        return new MapStateDescriptor<>(
                ExpiringStateStore.STATE_NAME_PREFIX + "stamps",
                StringSerializer.INSTANCE,
                LongSerializer.INSTANCE);
    }

    public void writeMetadata(
            ExpiringStateStore store, long checkpointId, CheckpointOptions options)
            throws Exception {
        long retentionMillis = getRetentionMillis(store);
        if (retentionMillis > 0 || !store.getExpiringStates().isEmpty() || !formerTtls.isEmpty()) {
            BroadcastState<String, Long> metadata =
                    operatorState.getBroadcastState(createDescriptor());
            metadata.putAll(formerTtls);
            metadata.put(CHECKPOINT_KEY, checkpointId);
            metadata.put(RETENTION_KEY, retentionMillis);
            metadata.put(KEY_GROUPS_KEY, keyGroups);
            metadata.put(ALIGNED_KEY, KeyGroupWatermarks.isAligned(options) ? 1L : 0L);
            metadata.put(CURRENT_TIME_KEY, store.context.clock.getCurrentTime());
            metadata.put(LATEST_ACCESS_KEY, store.context.clock.getLatestAccessTime());
            for (ExpiringState state : store.getExpiringStates()) {

                metadata.put(state.name, state.schedule.ttlMillis);
            }
        }
    }

    /**
     * Returns the last TTL under which entries of {@code stateName} have expired, or 0, and keeps
     * it for later snapshots. The state must not expire now.
     */
    public long retainFormerTtlMillis(String stateName) {
        String key = FORMER_TTL_PREFIX + stateName;
        long ttlMillis =
                restoredMetadata.getOrDefault(stateName, restoredMetadata.getOrDefault(key, 0L));
        if (Retention.ofMillis(ttlMillis).isEffectivelyInfinite()) {
            return 0;
        }
        formerTtls.put(key, ttlMillis);
        return ttlMillis;
    }

    private static long getRetentionMillis(ExpiringStateStore store) {
        return store.context.settings.getRetentions().get(0).getTtl().toMillis();
    }

    /**
     * Returns the retention of the operator's first input when the snapshot was taken, if it is
     * known.
     */
    Optional<Duration> getPreviousRetention() {
        return Optional.ofNullable(restoredMetadata.get(RETENTION_KEY)).map(Duration::ofMillis);
    }

    /**
     * Returns the latest watermark that all restored key groups had reached, or {@link
     * EventTime#EARLIEST} if the snapshot does not record it.
     */
    public long getCommonWatermark() {
        return restoredMetadata.getOrDefault(ALIGNED_KEY, 0L) == 1
                ? restoredMetadata.getOrDefault(CURRENT_TIME_KEY, EventTime.EARLIEST)
                : watermarks.getAll().stream().min(Long::compare).orElse(EventTime.EARLIEST);
    }

    /**
     * Returns true if the subtask that took the snapshot is known to have had the same key groups.
     */
    boolean hasSameKeyGroups() {
        return Objects.equals(restoredMetadata.get(KEY_GROUPS_KEY), keyGroups);
    }

    /**
     * Records that {@code stateName} is empty, or has only timestamps that this restore has added.
     */
    public void recordFreshState(String stateName) {
        freshStateNames.add(stateName);
    }

    boolean areAllStatesFresh(ExpiringStateStore store) {
        return store.getExpiringStates().stream()
                .allMatch(state -> freshStateNames.contains(state.name));
    }

    boolean isPresent() {
        return !restoredMetadata.isEmpty();
    }

    /**
     * Returns true if the snapshot was taken by this runtime, under the same TTLs as those of
     * {@code store}, and with the same expiry cutoff in all restored key groups.
     */
    boolean matchesAllStates(ExpiringStateStore store) {
        return store.getExpiringStates().stream().allMatch(this::matchesState);
    }

    private boolean matchesState(ExpiringState state) {
        return Objects.equals(restoredMetadata.get(state.name), state.schedule.ttlMillis)
                && watermarks.getAll().stream()
                                .map(state.schedule::getExpiryCutoff)
                                .distinct()
                                .count()
                        <= 1;
    }

    /** Returns the time of {@code keyGroup} at the snapshot. */
    public long getSnapshotTimeMillis(int keyGroup) {
        return watermarks.getOrDefault(
                keyGroup, restoredMetadata.getOrDefault(CURRENT_TIME_KEY, 0L));
    }

    /** Returns the schedule of {@code state} at the snapshot, or null if that is unknown. */
    @Nullable ExpirySchedule getPreviousSchedule(ExpiringState state) {
        return getPreviousSchedule(state.name);
    }

    public @Nullable ExpirySchedule getPreviousSchedule(String stateName) {
        Long ttlMillis = restoredMetadata.get(stateName);
        return ttlMillis == null ? null : new ExpirySchedule(ttlMillis);
    }

    /** Returns an upper bound on the access times at the snapshot, or else {@code fallback}. */
    long getLatestAccessTime(long fallback) {
        return restoredMetadata.getOrDefault(LATEST_ACCESS_KEY, fallback);
    }
}
