// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

/**
 * The reason for the retention of an operator's input. The first four constants describe a {@link
 * ScopeAssignment}. The others override it for a single input.
 */
public enum RetentionOrigin {
    /** The operator's own query block has the hint, which therefore applies exactly. */
    OWN_HINT,
    /**
     * An enclosing hint or the job configuration. A longer retention of another use overrides it.
     */
    INHERITED,
    /** The longest retention of the query blocks that share the operator. */
    SHARED,
    /**
     * The longest retention of the query blocks to which tracing matched the operator ambiguously.
     */
    UNDECIDED,
    /** Flink's keyed hint names this input. */
    KEYED_HINT,
    /**
     * Flink's keyed hint names only other inputs of this multi-join, which disables expiry for this
     * input.
     */
    UNNAMED_INPUT,
    /** Extended to the duration for which a keyed hint makes a downstream join retain the rows. */
    KEYED_JOIN,
    /** Extended, because a downstream join refreshes the rows on read. */
    REFRESHING_JOIN,
    /** Extended, because each match refreshes the rows in a downstream join. */
    MATCHING_JOIN,
    /** Extended, because the watermark of a downstream join can lag without bound. */
    LAGGING_JOIN,

    /** The scope has RETRACT_ON_EXPIRY, under which only its inputs have a duration. */
    RETRACTING_SCOPE
}
