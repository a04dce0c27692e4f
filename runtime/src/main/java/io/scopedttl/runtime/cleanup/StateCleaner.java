// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import java.util.concurrent.TimeUnit;

/** Frees the expired entries of one state, including those that no record will read again. */
public interface StateCleaner extends AutoCloseable {
    /**
     * The maximum time for which one call of {@link #runSlice} may delay the operator's records.
     */
    long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

    /** Runs pending cleanup for one time slice, and returns true if more work remains. */
    boolean runSlice() throws Exception;

    @Override
    default void close() {}
}
