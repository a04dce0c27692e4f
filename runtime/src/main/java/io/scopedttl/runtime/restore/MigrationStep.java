// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.StateBackendAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.runtime.TupleSerializer;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;

/**
 * One change that each key of a range of key groups needs exactly once, and the progress of the
 * scan that applies it.
 */
final class MigrationStep {
    /** The value of {@code lastScannedKey} at the start of a key group. */
    static final byte[] NO_KEY = {};

    // The keys that checkpoints store beside the parameters.
    private static final String CHECKPOINT_KEY = "#checkpoint";
    private static final String ID_KEY = "#id";
    private static final String FIRST_KEY_GROUP_KEY = "#first-key-group";
    private static final String LAST_KEY_GROUP_KEY = "#last-key-group";
    private static final String SCANNED_KEY_GROUP_KEY = "#scanned-key-group";

    /** Random, so that a marker which an earlier migration has left matches no step. */
    final long id;

    final StepParameters parameters;

    /** The key groups before this one have neither unmigrated keys nor markers. */
    private int firstKeyGroup;

    private final int lastKeyGroup;

    // The scan has migrated all keys before this key group, and those in it up to this database
    // key.
    private int scannedKeyGroup;
    private byte[] lastScannedKey = NO_KEY;

    MigrationStep(StepParameters parameters, KeyGroupRange range) {
        this(UUID.randomUUID().getLeastSignificantBits(), parameters, range);
    }

    private MigrationStep(long id, StepParameters parameters, KeyGroupRange range) {
        this.id = id;
        this.parameters = parameters;
        firstKeyGroup = range.getStartKeyGroup();
        lastKeyGroup = range.getEndKeyGroup();
        scannedKeyGroup = firstKeyGroup;
    }

    int getFirstKeyGroup() {
        return firstKeyGroup;
    }

    boolean isFinished() {
        return firstKeyGroup > lastKeyGroup;
    }

    /**
     * Returns true if the step applies to a key of {@code keyGroup} that the scan has not reached.
     */
    boolean isAheadOfScan(int keyGroup, Supplier<byte[]> databaseKey) {
        return keyGroup >= scannedKeyGroup
                && keyGroup <= lastKeyGroup
                && (keyGroup > scannedKeyGroup
                        || lastScannedKey.length == 0
                        || Arrays.compareUnsigned(databaseKey.get(), lastScannedKey) > 0);
    }

    /**
     * Records that all keys are migrated before {@code keyGroup}, and in it up to {@code
     * databaseKey}.
     */
    void advanceScan(int keyGroup, byte[] databaseKey) {
        if (keyGroup > scannedKeyGroup
                || (keyGroup == scannedKeyGroup
                        && Arrays.compareUnsigned(databaseKey, lastScannedKey) > 0)) {
            scannedKeyGroup = keyGroup;
            lastScannedKey = databaseKey;
        }
    }

    /** Records that no marker is left up to {@code keyGroup}. */
    void finishKeyGroup(int keyGroup) {
        firstKeyGroup = Math.max(firstKeyGroup, keyGroup + 1);
    }

    /**
     * Removes the saved steps from {@code backend}, and returns their parts in {@code range}, in
     * the order of their creation. Stock Flink copies them into later snapshots, so only those of
     * {@code checkpointId} are valid.
     */
    static List<MigrationStep> readAndRemoveSteps(
            OperatorStateBackend backend, long checkpointId, KeyGroupRange range) throws Exception {
        List<MigrationStep> steps = new ArrayList<>();
        for (Tuple2<Map<String, Long>, byte[]> saved :
                StateBackendAccessor.readAndRemoveState(backend, createDescriptor())) {
            ToLongFunction<String> reader = key -> Objects.requireNonNull(saved.f0.get(key), key);
            KeyGroupRange ownRange =
                    range.getIntersection(
                            KeyGroupRange.of(
                                    (int) reader.applyAsLong(FIRST_KEY_GROUP_KEY),
                                    (int) reader.applyAsLong(LAST_KEY_GROUP_KEY)));
            if (reader.applyAsLong(CHECKPOINT_KEY) == checkpointId
                    && ownRange.getNumberOfKeyGroups() > 0) {
                MigrationStep step =
                        new MigrationStep(
                                reader.applyAsLong(ID_KEY), new StepParameters(saved.f0), ownRange);
                step.advanceScan((int) reader.applyAsLong(SCANNED_KEY_GROUP_KEY), saved.f1);
                steps.add(step);
            }
        }
        return steps;
    }

    /**
     * Adds {@code steps} to the next snapshot. It is union state, so a snapshot without steps omits
     * it.
     */
    static void saveSteps(
            OperatorStateBackend backend, long checkpointId, Collection<MigrationStep> steps)
            throws Exception {
        StateBackendAccessor.readAndRemoveState(backend, createDescriptor());
        for (MigrationStep step : steps) {
            Map<String, Long> values = new HashMap<>(step.parameters.values);
            values.put(CHECKPOINT_KEY, checkpointId);
            values.put(ID_KEY, step.id);
            values.put(FIRST_KEY_GROUP_KEY, (long) step.firstKeyGroup);
            values.put(LAST_KEY_GROUP_KEY, (long) step.lastKeyGroup);
            values.put(SCANNED_KEY_GROUP_KEY, (long) step.scannedKeyGroup);
            backend.getUnionListState(createDescriptor())
                    .add(Tuple2.of(values, step.lastScannedKey));
        }
    }

    @SuppressWarnings("unchecked")
    private static ListStateDescriptor<Tuple2<Map<String, Long>, byte[]>> createDescriptor() {
        return new ListStateDescriptor<>(
                ExpiringStateStore.STATE_NAME_PREFIX + "migration-steps",
                new TupleSerializer<>(
                        (Class<Tuple2<Map<String, Long>, byte[]>>) (Class<?>) Tuple2.class,
                        new TypeSerializer<?>[] {
                            new MapSerializer<>(StringSerializer.INSTANCE, LongSerializer.INSTANCE),
                            BytePrimitiveArraySerializer.INSTANCE
                        }));
    }
}
