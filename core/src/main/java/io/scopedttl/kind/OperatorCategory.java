// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.kind;

/**
 * The functional category of an operator, independent of the Flink class that implements it.
 * Reports store the constant names.
 */
public enum OperatorCategory {
    SOURCE,
    /** A sink. Its state, if any, belongs to the preceding upsert materializer. */
    SINK,
    AGGREGATE,
    /** An aggregate without aggregate functions, which only removes duplicate rows. */
    DISTINCT,
    /** An intermediate aggregation phase that emits accumulators. */
    PARTIAL_AGGREGATE,
    JOIN,
    /** A temporal join, or a lookup join. */
    LOOKUP,
    DEDUPLICATION,
    /** A Top-N, or a limit. */
    TOP_N,
    OVER,
    NORMALIZER,

    /** The operator of RETRACT_ON_EXPIRY on an input of its scope. */
    RETRACTION,

    /**
     * An operator whose state is not subject to a retention, such as a window, an interval join or
     * MATCH_RECOGNIZE.
     */
    CLEANS_UP_BY_TIME,
    OTHER
}
