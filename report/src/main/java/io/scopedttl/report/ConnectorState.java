// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.runtime.Retention;
import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** A key index that a sink's connector maintains. A table option sets its retention. */
public final class ConnectorState {
    @JsonProperty("table")
    private final String table;

    @JsonProperty("retention")
    private final Retention retention;

    @JsonProperty("option")
    private final String optionKey;

    @ConstructorProperties({"table", "retention", "option"})
    public ConnectorState(String table, Retention retention, String optionKey) {
        this.table = Objects.requireNonNull(table, "table");
        this.retention = Objects.requireNonNull(retention, "retention");
        this.optionKey = Objects.requireNonNull(optionKey, "option");
    }

    public String getTable() {
        return table;
    }

    public Retention getRetention() {
        return retention;
    }

    /** Returns the key of the table option that sets the retention. */
    public String getOptionKey() {
        return optionKey;
    }

    @Override
    public String toString() {
        return String.format(
                "The connector of %s has a key index that %s; only the table option %s changes that",
                table,
                retention.isNever() ? "never expires" : "expires after " + retention,
                optionKey);
    }
}
