// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

/**
 * Specifies which reads refresh an entry's timestamp; every write does. Reads rewrite an entry at
 * most once per epoch.
 */
public enum RefreshPolicy {
    NONE,

    /**
     * Reads do not refresh, as a write follows each. The write is often of the same value, which
     * the RocksDB cache then skips.
     */
    WRITE_BACK,

    /** Reading an entry by its key refreshes it. */
    LOOKUP,

    /** Reading an entry by its key or in a scan refreshes it. */
    SCAN
}
