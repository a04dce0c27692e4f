// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Models one key of a sink materializer, whose result is the latest row that has not been
 * retracted.
 */
final class MaterializerModel extends KeyModel {
    private final int[] upsertKey;
    private final List<List<Object>> rows = new ArrayList<>();
    private List<Object> result;

    /** {@code upsertKey} is null or empty if the input has none. */
    MaterializerModel(int[] upsertKey) {
        this.upsertKey = upsertKey == null || upsertKey.length == 0 ? null : upsertKey;
    }

    @Override
    void applyChange(RowChange change, int tick) {
        int index = findRowIndex(change.row());
        if (change.isAccumulate()) {
            result = change.row();
            if (upsertKey != null && index >= 0) {
                rows.set(index, result);
            } else {
                rows.add(result);
            }
        } else if (index >= 0) {
            rows.remove(index);
            if (index == rows.size()) {
                result = rows.isEmpty() ? null : rows.get(index - 1);
            }
        }
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        checkResultRow(result);
    }

    @Override
    boolean isRefreshedBy(RowChange change) {
        return change.isAccumulate() || findRowIndex(change.row()) >= 0;
    }

    /** Returns false, because the materializer only forwards the keep-alives that it receives. */
    @Override
    boolean repeatsResult() {
        return false;
    }

    private int findRowIndex(List<Object> row) {
        UnaryOperator<List<Object>> identity =
                candidate ->
                        upsertKey == null ? candidate : RowChange.projectRow(candidate, upsertKey);
        return rows.stream().map(identity).toList().indexOf(identity.apply(row));
    }
}
