// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.connector.StorageLocation;
import java.util.Map;
import java.util.Set;

/** The table that a source reads or a sink writes. It is not serialized to a JSON report. */
public final class TableAccess {
    /** A property of the table, or of the rows that the operator exchanges with it. */
    public enum Trait {
        HAS_PRIMARY_KEY,
        /** The sink's input has at most one row for each value of the primary key. */
        UNIQUE_BY_PRIMARY_KEY,
        /** The source emits the old row of each update. */
        EMITS_UPDATE_BEFORE
    }

    private final String identifier;
    private final StorageLocation location;
    private final Set<Trait> traits;
    private final Map<String, TimeColumn> writtenColumns;

    /**
     * Creates the description of a source or sink.
     *
     * @param identifier the qualified name of the table in its session
     * @param writtenColumns the values that a sink writes, by column name; empty for a source
     */
    public TableAccess(
            String identifier,
            StorageLocation location,
            Set<Trait> traits,
            Map<String, TimeColumn> writtenColumns) {
        this.identifier = identifier;
        this.location = location;
        this.traits = Set.copyOf(traits);
        this.writtenColumns = Map.copyOf(writtenColumns);
    }

    String getIdentifier() {
        return identifier;
    }

    public StorageLocation getLocation() {
        return location;
    }

    public boolean hasTrait(Trait trait) {
        return traits.contains(trait);
    }

    public TimeColumn getWrittenColumn(String name) {
        return writtenColumns.getOrDefault(name, TimeColumn.UNRELATED);
    }
}
