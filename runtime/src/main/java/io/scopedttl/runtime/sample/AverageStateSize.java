// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

/** The average state size of a key, a value or a row. */
final class AverageStateSize {
    /**
     * The bytes that a savepoint adds to an entry: its key group, its namespace and three length
     * fields.
     */
    static final int ENTRY_OVERHEAD_BYTES = 14;

    final double entryCount;

    /** The bytes of an entry in a savepoint, including its key. */
    final double bytesPerEntry;

    AverageStateSize(double entryCount, double bytesPerEntry) {
        this.entryCount = entryCount;
        this.bytesPerEntry = bytesPerEntry;
    }
}
