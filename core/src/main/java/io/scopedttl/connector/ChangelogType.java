// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

/** The row kinds that a source emits or a sink accepts. */
public enum ChangelogType {
    INSERT_ONLY,
    /** INSERT, UPDATE_AFTER and DELETE. Deletes contain full rows. */
    UPSERT,
    /** Like {@link #UPSERT}, but since Flink 2.1 a delete may contain only the key. */
    UPSERT_KEY_ONLY_DELETES,
    /** INSERT and UPDATE_AFTER. */
    UPSERT_WITHOUT_DELETE,
    /** UPDATE_AFTER and DELETE. */
    UPSERT_WITHOUT_INSERT,
    /** All row kinds. */
    RETRACT,
    /** INSERT, UPDATE_BEFORE and UPDATE_AFTER. */
    RETRACT_WITHOUT_DELETE,
    /** The requested row kinds. Deletes must contain full rows. */
    REQUESTED_KINDS,
    /** Like {@link #REQUESTED_KINDS}, except UPDATE_BEFORE. */
    REQUESTED_UPSERT,
    /** Like {@link #REQUESTED_UPSERT}, but a delete may contain only the key. */
    REQUESTED_UPSERT_KEY_ONLY_DELETES,
    /** The row kinds and the form of deletes that the planner requests from a sink. */
    AS_REQUESTED
}
