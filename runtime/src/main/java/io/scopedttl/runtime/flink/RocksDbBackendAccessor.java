// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.util.ResourceGuard;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** Accesses the database of one of Flink's RocksDB backends. */
public final class RocksDbBackendAccessor {
    public final RocksDB db;
    public final WriteOptions writeOptions;
    public final ReadOptions readOptions;

    /** The backend closes the database only when no lease of this guard is held. */
    public final ResourceGuard resourceGuard;

    private final Map<String, Object> stateInfoByName;

    private final SerializedCompositeKeyBuilder<Object> keyBuilder;
    private final int keyGroupBytes;
    private final File workingDirectory;
    private final ThreadLocal<TypeSerializer<Object>> keySerializer;

    public RocksDbBackendAccessor(KeyedStateBackend<Object> backend) {
        db = ReflectionAccess.readField(backend, "db");
        writeOptions = ReflectionAccess.readField(backend, "writeOptions");
        readOptions = ReflectionAccess.readField(backend, "readOptions");
        stateInfoByName = ReflectionAccess.readField(backend, "kvStateInformation");
        resourceGuard = ReflectionAccess.readField(backend, "rocksDBResourceGuard");
        keyBuilder = ReflectionAccess.readField(backend, "sharedRocksKeyBuilder");
        keyGroupBytes = ReflectionAccess.<Integer>readField(backend, "keyGroupPrefixBytes");
        workingDirectory = ReflectionAccess.readField(backend, "instanceBasePath");
        keySerializer = ThreadLocal.withInitial(backend.getKeySerializer()::duplicate);
    }

    public ColumnFamilyHandle getColumnFamily(String stateName) {
        return ReflectionAccess.readField(
                Objects.requireNonNull(stateInfoByName.get(stateName)), "columnFamilyHandle");
    }

    /** Returns the directory around the database's, which the backend deletes when disposed. */
    public File getWorkingDirectory() {
        return workingDirectory;
    }

    public long estimateEntryCount(String stateName) throws RocksDBException {
        return db.getLongProperty(getColumnFamily(stateName), "rocksdb.estimate-num-keys");
    }

    /**
     * Returns the current key as RocksDB stores it. The result is a prefix of each of its map
     * entries' keys.
     */
    public byte[] serializeCurrentKey() {
        return keyBuilder.buildCompositeKeyNamespace(
                VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE);
    }

    /** Deletes all of the current key's entries in a map state, with one range tombstone. */
    public void deleteCurrentKeyRange(String stateName) throws RocksDBException {
        byte[] prefix = serializeCurrentKey();
        db.deleteRange(getColumnFamily(stateName), writeOptions, prefix, getPrefixEnd(prefix));
    }

    /** Returns the upper bound of the database keys with a {@link #serializeCurrentKey} prefix. */
    public static byte[] getPrefixEnd(byte[] prefix) {
        byte[] end = prefix.clone();
        // The last byte is the void namespace, a zero, so the increment cannot overflow.
        end[end.length - 1]++;
        return end;
    }

    /** Returns the length of the current key's value in a value or list state, or -1 for none. */
    public int getStoredLength(String stateName) throws RocksDBException {
        return db.get(getColumnFamily(stateName), serializeCurrentKey(), new byte[0]);
    }

    /**
     * Returns the operator key in {@code databaseKey}, and the length of its {@link
     * #serializeCurrentKey} prefix. Thread-safe.
     */
    public Tuple2<Object, Integer> parseKey(byte[] databaseKey) throws IOException {
        DataInputDeserializer in =
                new DataInputDeserializer(
                        databaseKey, keyGroupBytes, databaseKey.length - keyGroupBytes);
        Object key = keySerializer.get().deserialize(in);
        VoidNamespaceSerializer.INSTANCE.deserialize(in);
        return Tuple2.of(key, in.getPosition());
    }

    public static boolean hasPrefix(byte[] databaseKey, byte[] prefix) {
        return databaseKey.length >= prefix.length
                && Arrays.equals(databaseKey, 0, prefix.length, prefix, 0, prefix.length);
    }
}
