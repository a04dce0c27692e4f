// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Iterates over the operator keys of several RocksDB states in the database's order, and returns
 * each key once. Flink's {@code getKeys} reads every map entry of a key to find the next key, in
 * one call that cannot be cancelled. This class seeks past a large map.
 */
public final class StoredKeyCursor implements AutoCloseable {
    /** A seek costs about as much as this many iterator steps. */
    private static final int MAX_STEPS_BEFORE_SEEK = 8;

    private final WriteBackCache cache;
    private final byte[] rangePrefix;
    private final List<StateIterator> states = new ArrayList<>();
    private byte @Nullable [] keyBytes;

    /**
     * Opens a cursor over the keys that {@code stateNames} have now, and whose database keys start
     * with {@code rangePrefix}.
     */
    public StoredKeyCursor(WriteBackCache cache, Collection<String> stateNames, byte[] rangePrefix)
            throws IOException {
        this.cache = cache;
        this.rangePrefix = rangePrefix;
        cache.flush();
        try {
            for (String name : stateNames) {
                StateIterator state = new StateIterator(cache.rocks.getColumnFamily(name));
                states.add(state);
                state.seekTo(rangePrefix);
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Returns the keys that {@code stateName} has now. The caller must close the stream. */
    public static Stream<Object> streamKeys(WriteBackCache cache, String stateName)
            throws IOException {
        StoredKeyCursor cursor =
                new StoredKeyCursor(cache, List.of(stateName), WriteBackCache.NO_KEY);
        return Stream.generate(FunctionUtils.uncheckedSupplier(cursor::readNextKey))
                .takeWhile(Objects::nonNull)
                .onClose(cursor::close);
    }

    /** Returns the next key, or null at the end. */
    public @Nullable Object readNextKey() throws IOException {
        byte[] minDatabaseKey = null;
        for (StateIterator state : states) {
            if (keyBytes != null) {
                state.skipEntries(keyBytes);
            }
            byte[] head = state.head;
            if (head != null
                    && (minDatabaseKey == null
                            || Arrays.compareUnsigned(head, minDatabaseKey) < 0)) {
                minDatabaseKey = head;
            }
        }
        if (minDatabaseKey == null) {
            return null;
        }
        Tuple2<Object, Integer> keyAndLength = cache.rocks.parseKey(minDatabaseKey);
        keyBytes = Arrays.copyOf(minDatabaseKey, keyAndLength.f1);
        return keyAndLength.f0;
    }

    /** Returns the last result of {@link #readNextKey} as RocksDB stores it. */
    public byte[] getKeyBytes() {
        return Objects.requireNonNull(keyBytes);
    }

    /**
     * Copies the entries of the last key into the cache, which saves a lookup or a new iterator for
     * each state. That key must be the backend's current key, and unchanged since the cursor
     * opened.
     */
    public void preloadEntries() throws IOException {
        for (StateIterator state : states) {
            if (state.cacheIndex >= 0) {
                state.preloadEntries(getKeyBytes());
            }
        }
    }

    @Override
    public void close() {
        states.forEach(state -> state.entries.close());
    }

    private final class StateIterator {
        final RocksIterator entries;
        final int cacheIndex;

        /** The database key at {@code entries}, or null beyond the range. */
        byte @Nullable [] head;

        StateIterator(ColumnFamilyHandle columnFamily) {
            cacheIndex = cache.findStateIndex(columnFamily);
            entries = cache.rocks.db.newIterator(columnFamily, cache.rocks.readOptions);
        }

        void seekTo(byte[] databaseKey) throws IOException {
            entries.seek(databaseKey);
            readHead();
        }

        private void readHead() throws IOException {
            head = entries.isValid() ? entries.key() : null;
            if (head == null) {
                try {
                    entries.status();
                } catch (RocksDBException e) {
                    throw new IOException("Reading from RocksDB failed", e);
                }
            } else if (!isAtPrefix(rangePrefix)) {
                head = null;
            }
        }

        private boolean isAtPrefix(byte[] prefix) {
            return head != null && RocksDbBackendAccessor.hasPrefix(head, prefix);
        }

        void skipEntries(byte[] key) throws IOException {
            for (int step = 0; isAtPrefix(key); step++) {
                if (step < MAX_STEPS_BEFORE_SEEK) {
                    entries.next();
                    readHead();
                } else {
                    seekTo(RocksDbBackendAccessor.getPrefixEnd(key));
                }
            }
        }

        void preloadEntries(byte[] key) throws IOException {
            PackedEntries page = new PackedEntries();
            while (isAtPrefix(key)) {
                byte[] databaseKey = Objects.requireNonNull(head);
                page.insertStoredEntry(
                        page.getCount(),
                        databaseKey,
                        key.length,
                        databaseKey.length - key.length,
                        entries.value());
                if (page.getCount() > MapPageReader.PAGE_ENTRIES
                        || !cache.canCache(page.getCount(), page.getSizeBytes())) {
                    return;
                }
                entries.next();
                readHead();
            }
            PackedEntries cached = cache.getEntries(cacheIndex);
            if (cached.getCount() == 0) {
                cache.cacheCompleteMap(cached, page);
            }
        }
    }
}
