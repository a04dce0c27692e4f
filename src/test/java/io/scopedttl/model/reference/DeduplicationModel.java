// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.List;

/** Models one key of a deduplication or a changelog normalizer. */
final class DeduplicationModel extends KeyModel {
    private final boolean keepsLast;
    private final int timeColumn;
    private final ExpiryTimeline timeline;
    private List<Object> storedRow;

    /** {@code timeColumn} is negative if rows are ordered by arrival. */
    DeduplicationModel(boolean keepsLast, int timeColumn, ExpiryTimeline timeline) {
        this.keepsLast = keepsLast;
        this.timeColumn = timeColumn;
        this.timeline = timeline;
    }

    @Override
    void applyChange(RowChange change, int tick) {
        if (!change.isAccumulate()) {
            storedRow = null;
        } else if (storedRow == null || keepsLast == isLater(change.row())) {
            storedRow = change.row();
        }
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        checkResultRow(storedRow);
    }

    @Override
    boolean isRefreshedBy(RowChange change) {
        return keepsLast
                || storedRow == null
                || timeline.getRetentionAt(change.tick()).refreshOnRead();
    }

    /** Also returns true under row-time order, where a key's first row can be replaced. */
    @Override
    boolean mayBeRefreshedBy(RowChange change, int tick) {
        return isRefreshedBy(change) || timeColumn >= 0;
    }

    @Override
    boolean repeatsResult() {
        return keepsLast && timeColumn < 0;
    }

    private boolean isLater(List<Object> row) {
        return timeColumn < 0 || (Long) row.get(timeColumn) >= (Long) storedRow.get(timeColumn);
    }
}
