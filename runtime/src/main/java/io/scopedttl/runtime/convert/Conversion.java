// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.state.StateContext;
import java.time.Duration;
import java.util.function.LongPredicate;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.util.function.SupplierWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parameters and the progress of one pass that adds or strips the timestamps of a state. */
final class Conversion {
    private static final Logger LOG = LoggerFactory.getLogger(Conversion.class);
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);
    private static final int ENTRIES_PER_CLOCK_READ = 1024;

    final StateContext context;

    /** The operator's descriptor, whose serializer writes no timestamps. */
    final StateDescriptor<?, ?> descriptor;

    final boolean addsTimestamps;

    /** The timestamp that each entry gets if {@link #addsTimestamps}. */
    final long newTimestamp;

    private final SupplierWithException<LongPredicate, Exception> livenessTestSource;
    private final long startNanos = System.nanoTime();
    private long lastLogNanos = startNanos;
    private LongPredicate isLive = timestamp -> true;
    private long entryCount;
    private long expiredCount;

    /**
     * {@code livenessTestSource} returns the test of the timestamps that the current key retains.
     */
    Conversion(
            StateContext context,
            StateDescriptor<?, ?> descriptor,
            boolean addsTimestamps,
            long newTimestamp,
            SupplierWithException<LongPredicate, Exception> livenessTestSource) {
        this.context = context;
        this.descriptor = descriptor;
        this.addsTimestamps = addsTimestamps;
        this.newTimestamp = newTimestamp;
        this.livenessTestSource = livenessTestSource;
        logProgress("started");
    }

    /** Makes {@code key} the current key, to which {@link #checkLive} then applies. */
    void beginKey(Object key) throws Exception {
        context.backend.setCurrentKey(key);
        if (!addsTimestamps) {
            isLive = livenessTestSource.get();
        }
    }

    /** Must be called for each entry. Throws if the task is cancelled. */
    void recordEntry() {
        context.checkNotCancelled();
        if (++entryCount % ENTRIES_PER_CLOCK_READ == 0
                && System.nanoTime() - lastLogNanos >= LOG_INTERVAL.toNanos()) {
            logProgress("running");
        }
    }

    /** Returns false, and counts the entry as dropped, if {@code timestamp} had expired. */
    boolean checkLive(long timestamp) {
        if (!isLive.test(timestamp)) {
            expiredCount++;
            return false;
        }
        return true;
    }

    void logProgress(String status) {
        lastLogNanos = System.nanoTime();
        LOG.info(
                "Conversion of state '{}' to the format {} timestamps: {}; {} entries read and {}"
                        + " expired entries dropped in {} ms",
                descriptor.getName(),
                addsTimestamps ? "with" : "without",
                status,
                entryCount,
                expiredCount,
                Duration.ofNanos(lastLogNanos - startNanos).toMillis());
    }
}
