// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.KeyedStateRegistry;
import io.scopedttl.runtime.restore.StateMigrator;
import io.scopedttl.runtime.restore.TtlRestoreMetadata;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.state.StateDescriptors;
import io.scopedttl.runtime.state.StateRegistrar;
import io.scopedttl.runtime.time.EventTime;
import java.io.IOException;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Adds or strips the timestamps of each restored state as the operator registers it.
 *
 * <p>Flink's own migration never runs. It is missing before Flink 2.1 on RocksDB and 2.2 on the
 * heap, fails for a list that is stored as one value, and retains expired entries. Only the
 * backend's working copy changes, so a failure leaves the snapshot intact.
 */
public final class StateConverter implements StateRegistrar {
    private final StateContext context;
    private final TtlRestoreMetadata metadata;
    private final StateMigrator migrator;
    private final KeyedStateRegistry registry;
    private final Set<String> restoredNames;
    private final Set<String> strippedNames = new HashSet<>();

    /** The same for all states, so that the entries of a key expire together. */
    private final long newTimestamp;

    private boolean hasAddedTimestamps;

    /** Must be created before Flink's operator registers a state. */
    public StateConverter(
            StateContext context, TtlRestoreMetadata metadata, StateMigrator migrator) {
        this.migrator = migrator;
        this.context = context;
        this.metadata = metadata;
        registry = new KeyedStateRegistry(context.backend);
        restoredNames = Set.copyOf(registry.getStateNames());
        newTimestamp =
                context.clock.isEventTime() ? EventTime.EARLIEST : context.clock.getCurrentTime();
    }

    @Override
    public State registerState(
            StateDescriptor<?, ?> descriptor,
            boolean needsTimestamps,
            SupplierWithException<State, Exception> registration)
            throws Exception {
        String name = descriptor.getName();
        if (!isRestored(name)) {
            metadata.recordFreshState(name);
            return registration.get();
        }
        if (registry.hasTimestamps(name) == needsTimestamps) {
            return registration.get();
        }
        // This registration makes Flink check and migrate the schema of the user's values.
        State source = openStoredState(descriptor);
        Conversion conversion =
                new Conversion(
                        context,
                        descriptor,
                        needsTimestamps,
                        newTimestamp,
                        () -> createLivenessTest(name));
        State target;
        EntryCopier copier = createCopier(conversion, source);
        AutoCloseable oldStorage = null;
        try {
            oldStorage = registry.detachState(name);
            target = registration.get();
            context.runPreservingCurrentKey(() -> copier.copyEntries(target));
        } finally {
            // An iterator must be closed before its column family.
            IOUtils.closeAll(copier, oldStorage);
        }
        conversion.logProgress("finished");
        if (needsTimestamps) {
            metadata.recordFreshState(name);
            hasAddedTimestamps = true;
        } else {
            strippedNames.add(name);
        }
        return target;
    }

    private EntryCopier createCopier(Conversion conversion, State source) throws Exception {
        return context.cache == null
                ? new KeyByKeyCopier(conversion, source)
                : new SstFileCopier(conversion, context.cache.rocks);
    }

    /** Registers a restored state in the format that it has, with or without timestamps. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <S extends State> S openStoredState(StateDescriptor<?, ?> descriptor) throws Exception {
        State state =
                context.backend.createOrUpdateInternalState(
                        VoidNamespaceSerializer.INSTANCE,
                        StateDescriptors.toStoredFormat(
                                descriptor, registry.hasTimestamps(descriptor.getName())));
        ((InternalKvState<?, VoidNamespace, ?>) state).setCurrentNamespace(VoidNamespace.INSTANCE);
        return (S) state;
    }

    void dropState(String stateName) throws Exception {
        registry.detachState(stateName).close();
    }

    /** Returns the restored states that nothing has registered so far. */
    Stream<String> streamUnusedNames() {
        return restoredNames.stream().filter(name -> !registry.isInUse(name));
    }

    /** Returns the timestamp that this restore has added to entries, if it has added any. */
    OptionalLong findAddedTimestamp() {
        return hasAddedTimestamps ? OptionalLong.of(newTimestamp) : OptionalLong.empty();
    }

    boolean isRestored(String stateName) {
        return restoredNames.contains(stateName);
    }

    /** Returns true if this restore has stripped the timestamps of {@code stateName}. */
    boolean isStripped(String stateName) {
        return strippedNames.contains(stateName);
    }

    /** Returns null if the state had no timestamps, or if stock Flink took the snapshot. */
    @Nullable ExpirySchedule findPreviousSchedule(String stateName) {
        return metadata.getPreviousSchedule(stateName);
    }

    /**
     * Returns true if {@link #createLivenessTest} may accept entries that outlive the rest of their
     * key.
     */
    boolean mayRetainExpiredEntries(String stateName) {
        return findPreviousSchedule(stateName) == null || migrator.hasSteps();
    }

    /**
     * Returns a test of whether an entry of the current key with a given timestamp was live at the
     * snapshot.
     */
    LongPredicate createLivenessTest(String stateName) throws IOException {
        ExpirySchedule schedule = findPreviousSchedule(stateName);
        if (schedule == null) {
            return timestamp -> true;
        }
        long expiryCutoff =
                schedule.getExpiryCutoff(
                        metadata.getSnapshotTimeMillis(context.getCurrentKeyGroup()));
        LongUnaryOperator pendingMapper = migrator.createPendingMapper(stateName);
        return timestamp -> pendingMapper.applyAsLong(timestamp) >= expiryCutoff;
    }
}
