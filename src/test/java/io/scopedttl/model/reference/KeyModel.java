// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.List;

/** Models one key of an operator, starting at a row at which its state may have been empty. */
abstract class KeyModel {
    /** The current result, materialized from the operator's output since this model was created. */
    final List<List<Object>> resultRows = new ArrayList<>();

    /**
     * The bounds of the key's last refresh: it must be retained from the first, and must expire
     * from the second.
     */
    int earliestRefreshTick;

    int latestRefreshTick;

    /** True after the retraction of a row that is not in the state; any result is then valid. */
    boolean isUnconstrained;

    /** The input rows that were unretracted when this model was created, and so have expired. */
    List<List<Object>> expiredInputRows = List.of();

    abstract void applyChange(RowChange change, int tick);

    /** Applies a refresh record to the entries that expire separately from their key. */
    void refreshEntries(List<Object> row, int tick) {}

    /** Checks {@link #resultRows} after all rows of {@code tick} have been processed. */
    abstract void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException;

    /**
     * Returns the key by which an update without a retraction replaces a row. Most keys have a
     * single row.
     */
    Object getRowIdentity(List<Object> row) {
        return this;
    }

    /**
     * Returns true if {@code change} is guaranteed to refresh the key. Called before the change is
     * applied.
     */
    boolean isRefreshedBy(RowChange change) {
        return true;
    }

    boolean mayBeRefreshedBy(RowChange change, int tick) {
        return true;
    }

    /** Returns true if stock Flink with a TTL emits the key's unchanged result again. */
    boolean repeatsResult() {
        return true;
    }

    final void checkResultRow(List<Object> row) throws OutputMismatchException {
        List<List<Object>> expected = row == null ? List.of() : List.of(row);
        if (!resultRows.equals(expected)) {
            throw new OutputMismatchException(
                    "unexpected row", "actual " + resultRows + ", expected " + expected);
        }
    }
}
