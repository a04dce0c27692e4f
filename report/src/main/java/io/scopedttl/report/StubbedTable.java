// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** A table that was planned with a stub instead of its connector. */
public final class StubbedTable {
    @JsonProperty("table")
    private final String table;

    @JsonProperty("connector")
    private final String connector;

    @JsonProperty("known")
    private final boolean changelogModeKnown;

    @ConstructorProperties({"table", "connector", "known"})
    public StubbedTable(String table, String connector, boolean changelogModeKnown) {
        this.table = Objects.requireNonNull(table, "table");
        this.connector = Objects.requireNonNull(connector, "connector");
        this.changelogModeKnown = changelogModeKnown;
    }

    public String getTable() {
        return table;
    }

    public String getConnector() {
        return connector;
    }

    /** Returns false if the connector is unknown, so that its changelog mode is assumed. */
    public boolean isChangelogModeKnown() {
        return changelogModeKnown;
    }

    @Override
    public String toString() {
        return table
                + " ("
                + connector
                + (changelogModeKnown ? ")" : ", unknown: its changelog mode is a guess)");
    }
}
