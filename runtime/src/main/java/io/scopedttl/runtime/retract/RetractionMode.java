// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

/**
 * How a {@link RetractingOperator} identifies its rows. Compiled plans store the constant names.
 */
public enum RetractionMode {
    /** An append-only input. The key only partitions it. */
    APPEND,

    /** An append-only input whose consumers ignore duplicates. The key is the whole row. */
    DISTINCT,

    /** An updating input with at most one row for each key. */
    UPSERT,

    /** An updating input that can have several rows for each key. */
    MULTISET
}
