// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

/** A property of a connector that does not depend on a table's options. */
public enum ConnectorTrait {
    /** The profile's changelog types are those of the real connector, and not a default. */
    KNOWN_CHANGELOG,
    /**
     * Lists files or opens a catalog during planning, so a stub replaces it even if its jar is
     * present.
     */
    PLANNING_IO,
    /** The source generates the table's watermarks itself. */
    WATERMARK_PUSH_DOWN,
    /** The source reads all columns, whichever the query uses. */
    NO_PROJECTION_PUSH_DOWN,
    /** The source can be the dimension table of a lookup join. */
    LOOKUP,
    /** Lookups are asynchronous, unless the option {@code lookup.async} is false. */
    ASYNC_LOOKUP,
    /** A scan reads one snapshot and terminates. */
    BOUNDED_SCAN,
    /** The source generates rows at a constant rate, so it is never idle. */
    GENERATOR,
    /** The source reads files, so a bounded scan replays historical data. */
    FILE_SCAN,
    /** The sink's writer is known to have state. */
    STATEFUL_SINK
}
