// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.ScopedTtlOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;

/**
 * Recognizes the keyed state backends whose expired state is known to be freed. Classes are
 * compared by name, because a job has only the classes of the backend that it uses.
 */
public final class KeyedBackends {

    static final String ROCKSDB_PACKAGE =
            FlinkCapability.ROCKSDB_STATE_PACKAGE.isAvailable()
                    ? "org.apache.flink.state.rocksdb"
                    : "org.apache.flink.contrib.streaming.state";

    private static final String ROCKSDB_CLASS = ROCKSDB_PACKAGE + ".RocksDBKeyedStateBackend";
    private static final String FORST_CLASS =
            "org.apache.flink.state.forst.sync.ForStSyncKeyedStateBackend";
    private static final String CHANGELOG_CLASS =
            "org.apache.flink.state.changelog.ChangelogKeyedStateBackend";

    /**
     * An anonymous class with this prefix wraps the backend of a job that restores from a changelog
     * checkpoint.
     */
    private static final String CHANGELOG_MIGRATION_CLASS_PREFIX =
            "org.apache.flink.state.changelog.restore.ChangelogMigrationRestoreTarget$";

    private KeyedBackends() {}

    /**
     * Returns the heap, RocksDB or ForSt backend that holds the state of {@code backend}.
     *
     * @throws SuppressRestartsException for any other backend, whose state would never be freed
     */
    public static KeyedStateBackend<Object> unwrapBackend(KeyedStateBackend<Object> backend) {
        String className = backend.getClass().getName();
        if (className.startsWith(CHANGELOG_MIGRATION_CLASS_PREFIX)) {
            return unwrapBackend(ReflectionAccess.readField(backend, "val$keyedStateBackend"));
        }
        if (backend instanceof HeapKeyedStateBackend
                || isRocksDb(backend)
                || ReflectionAccess.isInstance(backend, FORST_CLASS)) {
            return backend;
        }
        // Flink notifies the changelog backend of subsumed checkpoints only through its own
        // operator classes, and the runtime's wrapper is not one.
        throw createUnsupportedSettingError(
                ReflectionAccess.isInstance(backend, CHANGELOG_CLASS)
                        ? "'state.changelog.enabled'"
                        : "the state backend "
                                + className
                                + ", which is not hashmap, rocksdb or forst");
    }

    /** Returns the exception for a backend {@code setting} that the runtime does not support. */
    public static SuppressRestartsException createUnsupportedSettingError(String setting) {
        return new SuppressRestartsException(
                new IllegalStateException(ScopedTtlOptions.formatConflictMessage(setting)));
    }

    public static boolean isRocksDb(KeyedStateBackend<?> backend) {
        return ReflectionAccess.isInstance(backend, ROCKSDB_CLASS);
    }
}
