// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the current key's map: in the cache if the map is fully cached, and otherwise page
 * by page from the database. A map that proves to be small is cached.
 *
 * <p>Flink's own iterator is not used, because it loses its position if other code removes the last
 * entry of a page.
 */
final class CachedMapIterator<T> implements Iterator<T> {

    /** Converts a packed entry to an element of the iterator. */
    interface EntryReader<T> {
        @Nullable T readEntry(PackedEntries entries, int index) throws IOException;
    }

    private final WriteBackCache cache;
    private final int stateIndex;
    private final EntryReader<T> reader;
    private PackedEntries page;
    private int nextIndex;
    private int scannedEntryCount;
    private long scannedBytes;
    private @Nullable PackedEntries lastReturnedPage;
    private int lastReturnedIndex;

    CachedMapIterator(WriteBackCache cache, int stateIndex, EntryReader<T> reader)
            throws IOException {
        this.cache = cache;
        this.stateIndex = stateIndex;
        this.reader = reader;
        PackedEntries cached = cache.getEntries(stateIndex);
        if (cached.isComplete) {
            cache.recordHit();
            page = cached.createSnapshot();
            return;
        }
        page =
                cache.readPage(
                        stateIndex,
                        cached,
                        WriteBackCache.NO_KEY,
                        cached.fitsInCache ? Integer.MAX_VALUE : MapPageReader.PAGE_ENTRIES);
        cached.fitsInCache = false;
        if (page.isComplete && cache.canCache(page.getCount(), page.getSizeBytes())) {
            cache.cacheCompleteMap(cached, page);
            page = cached.createSnapshot();
        }
    }

    @Override
    public boolean hasNext() {
        nextIndex = page.findNextPresentIndex(nextIndex);
        if (nextIndex == page.getCount() && !page.isComplete) {
            try {
                loadNextPage();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return nextIndex < page.getCount();
    }

    private void loadNextPage() throws IOException {
        scannedEntryCount += page.getCount();
        scannedBytes += page.getSizeBytes();
        byte[] key = page.copyKey(nextIndex - 1, WriteBackCache.NO_KEY);
        PackedEntries cached = cache.getEntries(stateIndex);
        // Appending a zero byte gives the smallest key after the page's last.
        page =
                cache.readPage(
                        stateIndex,
                        cached,
                        Arrays.copyOf(key, key.length + 1),
                        MapPageReader.PAGE_ENTRIES);
        nextIndex = 0;
        // Require space for twice the size, or a growing map would be repeatedly cached and
        // evicted.
        cached.fitsInCache =
                page.isComplete
                        && cache.canCache(
                                2 * (scannedEntryCount + page.getCount()),
                                2 * (scannedBytes + page.getSizeBytes()));
    }

    @Override
    public @Nullable T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        lastReturnedPage = page;
        lastReturnedIndex = nextIndex++;
        try {
            return reader.readEntry(page, lastReturnedIndex);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void remove() {
        if (lastReturnedPage == null) {
            throw new IllegalStateException("remove() must come after next()");
        }
        try {
            cache.removeEntry(stateIndex, lastReturnedPage, lastReturnedIndex);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
