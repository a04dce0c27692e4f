// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import org.apache.flink.table.data.RowData;

/** Takes over the rows for which Flink's join could retract a result that it has not emitted. */
public interface RetractionFilter {
    /**
     * Must be called for each input row, with its key as the current key, immediately before
     * Flink's operator would apply it. Returns true if it has applied {@code row} instead.
     */
    boolean interceptRow(int inputIndex, RowData row) throws Exception;
}
