// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.settings;

import io.scopedttl.runtime.Retention;
import java.io.Serializable;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;

/**
 * Describes the first of the two aggregates into which Flink splits a DISTINCT aggregate. Its key
 * is the query's <em>group</em>, followed by one integer column for each hashed argument. These
 * select a <em>bucket</em> of the group.
 */
public final class BucketSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    public final Retention retention;

    /** Selects the key from an input row of the first aggregate. */
    public final KeySelector<RowData, RowData> keySelector;

    /** The input columns that are the last columns of the key. */
    public final int[] bucketColumns;

    /** The input column with the row count in an incremental phase over updates, otherwise -1. */
    public final int rowCountColumn;

    /** True if the group has a period of the row's time, so that late rows can be dropped. */
    public final boolean closesPeriods;

    public BucketSettings(
            Retention retention,
            KeySelector<RowData, RowData> keySelector,
            int[] bucketColumns,
            int rowCountColumn,
            boolean closesPeriods) {
        this.retention = retention;
        this.keySelector = keySelector;
        this.bucketColumns = bucketColumns;
        this.rowCountColumn = rowCountColumn;
        this.closesPeriods = closesPeriods;
    }
}
