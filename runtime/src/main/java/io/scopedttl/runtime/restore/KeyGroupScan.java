// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.StateBackendAccessor;
import io.scopedttl.runtime.rocks.StoredKeyCursor;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lists the keys that some states have in one key group, while records are processed in between. On
 * RocksDB it returns each key once, in order. Elsewhere it returns a key once for each of its
 * states.
 */
final class KeyGroupScan implements AutoCloseable {
    /** Null unless the backend is RocksDB. */
    final @Nullable StoredKeyCursor cursor;

    private final StateContext context;
    private final int keyGroup;
    private final Iterator<String> remainingStateNames;
    private Stream<Object> stream = Stream.empty();
    private Iterator<Object> keys = Collections.emptyIterator();

    KeyGroupScan(StateContext context, Collection<String> stateNames, int keyGroup)
            throws IOException {
        this.context = context;
        this.keyGroup = keyGroup;
        remainingStateNames = stateNames.iterator();
        if (context.cache == null) {
            cursor = null;
        } else {
            byte[] prefix = new byte[getPrefixLength(context)];
            CompositeKeySerializationUtils.serializeKeyGroup(keyGroup, prefix);
            cursor = new StoredKeyCursor(context.cache, stateNames, prefix);
        }
    }

    /** Returns the number of bytes of the key group in a database key. */
    static int getPrefixLength(StateContext context) {
        return CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(
                ((AbstractKeyedStateBackend<?>) context.backend).getNumberOfKeyGroups());
    }

    /**
     * Returns the last key group that a scan of {@code keyGroup} covers. ForSt lists only all keys
     * at once.
     */
    static int getLastKeyGroup(StateContext context, int keyGroup) {
        return context.cache != null || context.isOnHeap()
                ? keyGroup
                : ((AbstractKeyedStateBackend<?>) context.backend)
                        .getKeyGroupRange()
                        .getEndKeyGroup();
    }

    /** Returns the next key, or null at the end. */
    @Nullable Object readNextKey() throws IOException {
        if (cursor != null) {
            return cursor.readNextKey();
        }
        while (!keys.hasNext() && remainingStateNames.hasNext()) {
            String name = remainingStateNames.next();
            stream.close();
            stream =
                    context.isOnHeap()
                            ? StateBackendAccessor.copyHeapKeys(context.backend, name, keyGroup)
                                    .stream()
                            : context.streamKeys(name);
            keys = stream.iterator();
        }
        return keys.hasNext() ? keys.next() : null;
    }

    @Override
    public void close() {
        stream.close();
        if (cursor != null) {
            cursor.close();
        }
    }
}
