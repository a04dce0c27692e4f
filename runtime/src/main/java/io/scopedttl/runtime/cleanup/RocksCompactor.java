// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.rocks.WriteBackCache;
import io.scopedttl.runtime.state.ExpiringState;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.rocksdb.RocksDBException;

/**
 * Compacts the files of a RocksDB state that contain expired entries, so that Flink's compaction
 * filter drops those entries.
 *
 * <p>The schedule is derived from the timestamps in the files, so a restart does not reset it. A
 * mostly expired file is cheap to rewrite and is compacted immediately. The others are
 * rate-limited, so that at most the state's size is written per TTL, and incremental checkpoints
 * have a steady size.
 */
public final class RocksCompactor implements StateCleaner {

    private static final double MOSTLY_EXPIRED_FRACTION = 0.9;
    private static final int GRACE_PERIODS_PER_TTL = 4;
    private static final long MIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A state up to this size is compacted completely. */
    private static final long SMALL_STATE_BYTES = 256 << 10;

    /** Entries that are still in the write buffer use no disk space, and are read faster there. */
    private static final long MIN_FLUSH_INTERVAL_MILLIS = TimeUnit.MINUTES.toMillis(1);

    private final ExpiringState state;
    private final TtlTimeProvider filterClock;
    private final WriteBackCache cache;
    private final RocksFiles rocksFiles;
    private long nextRoundNanos = System.nanoTime();

    // One thread accesses these fields at a time: the task thread, or the background thread while
    // it runs.
    private long lastFlushTime;
    private long listedVersion = -1;
    private List<SstFile> files = List.of();
    private final Map<String, SstTimestampSample> samples = new HashMap<>();
    private long nextRewriteTime = Long.MIN_VALUE;

    /**
     * @param filterClock the clock by which RocksDB's compaction filter drops entries
     */
    public RocksCompactor(ExpiringState state, TtlTimeProvider filterClock, WriteBackCache cache) {
        this.state = state;
        this.filterClock = filterClock;
        this.cache = cache;
        this.rocksFiles = new RocksFiles(cache.rocks, state.name);
        this.lastFlushTime = filterClock.currentTimestamp();
    }

    @Override
    public boolean runSlice() throws IOException {
        if (!rocksFiles.isReady() || System.nanoTime() - nextRoundNanos < 0) {
            return false;
        }
        nextRoundNanos = System.nanoTime() + MIN_INTERVAL_NANOS;
        long now = filterClock.currentTimestamp();
        long allExpiredTime = state.getLatestTimestamp() + state.schedule.lifetimeMillis;
        long flushIntervalMillis =
                Math.max(state.schedule.lifetimeMillis, MIN_FLUSH_INTERVAL_MILLIS);
        boolean isFlushDue =
                (lastFlushTime < allExpiredTime && now >= allExpiredTime)
                        || now >= lastFlushTime + flushIntervalMillis;
        if (isFlushDue) {
            cache.flush();
        }
        rocksFiles.runInBackground(() -> runRound(isFlushDue, now));
        return false;
    }

    private void runRound(boolean isFlushDue, long now) throws RocksDBException {
        if (isFlushDue && rocksFiles.tryFlush()) {
            lastFlushTime = now;
        }
        refreshFiles();
        for (int remaining = files.size(); remaining > 0; remaining--) {
            SstFile next = findNextDueFile(now).orElse(null);
            if (next == null || rocksFiles.isClosed()) {
                return;
            }
            long stateBytes = getStateBytes();
            // A failed compaction may leave the version as it is, and the listing stale.
            listedVersion = -1;
            rocksFiles.compactFiles(stateBytes <= SMALL_STATE_BYTES ? files : List.of(next));
            if (getExpiredFraction(next, now) < MOSTLY_EXPIRED_FRACTION) {
                double backoffMillis =
                        (double) state.schedule.ttlMillis * next.sizeBytes / stateBytes;
                nextRewriteTime = now + (long) backoffMillis;
            }
            refreshFiles();
        }
    }

    /** Lists the files and samples the new ones, if RocksDB has changed them. */
    private void refreshFiles() throws RocksDBException {
        long version = rocksFiles.getVersion();
        if (version == listedVersion) {
            return;
        }
        files = rocksFiles.listFiles();
        samples.keySet()
                .retainAll(files.stream().map(file -> file.name).collect(Collectors.toSet()));
        for (SstFile file : files) {
            if (!rocksFiles.isClosed() && !samples.containsKey(file.name)) {
                samples.put(
                        file.name, new SstTimestampSample(file, state instanceof MapState ? 1 : 0));
            }
        }
        listedVersion = version;
    }

    /**
     * Returns the due file with the largest expired fraction. Ties go to the oldest file, because
     * expired entries become tombstones while an older file may still hold their keys.
     */
    private Optional<SstFile> findNextDueFile(long now) {
        boolean isSmall = getStateBytes() <= SMALL_STATE_BYTES;
        return files.stream()
                .filter(file -> !file.isBeingCompacted && samples.containsKey(file.name))
                .filter(file -> isDue(file, isSmall, now))
                .reduce((newer, older) ->
                        getExpiredFraction(newer, now) > getExpiredFraction(older, now)
                                ? newer
                                : older);
    }

    private boolean isDue(SstFile file, boolean isSmallState, long now) {
        if (getSample(file).isEmpty()) {
            return isSmallState || isBottommost(file);
        }
        long graceMillis = state.schedule.ttlMillis / GRACE_PERIODS_PER_TTL;
        return getExpiredFraction(file, now) >= MOSTLY_EXPIRED_FRACTION
                || ((isSmallState || now >= nextRewriteTime)
                        && getExpiredFraction(file, now - graceMillis) > 0);
    }

    /** Returns true if no older file can contain keys of {@code file}. */
    private boolean isBottommost(SstFile file) {
        SstFile oldest = files.get(files.size() - 1);
        return file == oldest || (file.level > 0 && file.level == oldest.level);
    }

    private long getStateBytes() {
        return RocksFiles.sumProperty(files, file -> file.sizeBytes);
    }

    private double getExpiredFraction(SstFile file, long now) {
        return getSample(file).getFractionUpTo(now - state.schedule.lifetimeMillis);
    }

    private SstTimestampSample getSample(SstFile file) {
        return Objects.requireNonNull(samples.get(file.name));
    }

    @Override
    public void close() {
        rocksFiles.close();
    }
}
