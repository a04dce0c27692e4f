// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.util.Locale;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;

/**
 * The source tables. Each has the numeric columns id, k and v, and the time attributes pt and ts.
 */
public enum SourceTable {
    EV(ChangelogMode.insertOnly()),
    DIM(ChangelogMode.insertOnly()),
    CDC(ChangelogMode.all()),
    UPS(ChangelogMode.upsert());

    private final ChangelogMode mode;

    SourceTable(ChangelogMode mode) {
        this.mode = mode;
    }

    public ChangelogMode getChangelogMode() {
        return mode;
    }

    public boolean isAppendOnly() {
        return mode.containsOnly(RowKind.INSERT);
    }

    public String getSqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the name of the view that has the time attributes even if the table is updating. */
    public String getTimedSqlName() {
        return getSqlName() + "_timed";
    }
}
