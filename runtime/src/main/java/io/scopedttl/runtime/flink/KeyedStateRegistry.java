// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.ttl.TtlStateFactory.TtlSerializer;

/** Accesses the states that a heap, RocksDB or ForSt backend holds, whether in use or not. */
public final class KeyedStateRegistry {
    private final KeyedStateBackend<Object> backend;
    private final boolean isOnHeap;

    /** The heap's state tables, or else the column families with their meta info. */
    private final Map<String, Object> storesByName;

    /** The states that have been registered since the restore. */
    private final Map<String, Object> createdStates;

    public KeyedStateRegistry(KeyedStateBackend<Object> backend) {
        this.backend = backend;
        isOnHeap = backend instanceof HeapKeyedStateBackend;
        storesByName =
                ReflectionAccess.readField(
                        backend, isOnHeap ? "registeredKVStates" : "kvStateInformation");
        createdStates = ReflectionAccess.readField(backend, "createdKVStates");
    }

    public List<String> getStateNames() {
        return List.copyOf(storesByName.keySet());
    }

    public boolean isInUse(String stateName) {
        return createdStates.containsKey(stateName);
    }

    /** Returns true if the entries of {@code stateName}, which must exist, have timestamps. */
    public boolean hasTimestamps(String stateName) {
        Object metaInfo =
                ReflectionAccess.readField(
                        Objects.requireNonNull(storesByName.get(stateName)), "metaInfo");
        return metaInfo instanceof RegisteredKeyValueStateBackendMetaInfo
                && TtlSerializer.isTtlStateSerializer(
                        ((RegisteredKeyValueStateBackendMetaInfo<?, ?>) metaInfo)
                                .getStateSerializer());
    }

    /**
     * Removes {@code stateName} from the backend and from later snapshots, so that the name can be
     * registered anew. Existing state objects can read the entries until the result is closed.
     */
    public AutoCloseable detachState(String stateName) {
        Object store = Objects.requireNonNull(storesByName.get(stateName));
        AutoCloseable storage = isOnHeap ? () -> {} : dropColumnFamily(store);
        storesByName.remove(stateName);
        createdStates.remove(stateName);
        return storage;
    }

    /** Uses reflection, because ForSt has RocksDB's classes in another package. */
    private AutoCloseable dropColumnFamily(Object stateInfo) {
        AutoCloseable handle = ReflectionAccess.readField(stateInfo, "columnFamilyHandle");
        ReflectionAccess.invokeMethod(
                ReflectionAccess.readField(backend, "db"), "dropColumnFamily", handle);
        // Closing a handle that another thread uses would crash the process. Flink's own migration
        // never closes it, so the files stay until the backend is disposed.
        return areHandlesUsedByOtherThreads() ? () -> {} : handle;
    }

    private boolean areHandlesUsedByOtherThreads() {
        if (ReflectionAccess.readNullableField(backend, "nativeMetricMonitor") != null) {
            return true;
        }
        if (!KeyedBackends.isRocksDb(backend)) {
            return false;
        }
        Future<?> compaction =
                ReflectionAccess.readNullableField(backend, "asyncCompactAfterRestoreFuture");
        return (compaction != null && !compaction.isDone())
                || ReflectionAccess.isInstance(
                        ReflectionAccess.readField(backend, "sstMergeManager"),
                        KeyedBackends.ROCKSDB_PACKAGE
                                + ".sstmerge.RocksDBManualCompactionManagerImpl");
    }
}
