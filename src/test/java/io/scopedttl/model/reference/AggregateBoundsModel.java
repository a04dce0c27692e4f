// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.support.RowCounts;
import java.util.List;

/**
 * Models what an aggregate guarantees even after its key has restarted: it emits no negative count,
 * and no minimum or maximum that has been retracted.
 */
final class AggregateBoundsModel extends OperatorModel {
    private final int[] key;
    private final CallModels calls;

    AggregateBoundsModel(int[] key, CallModels calls) {
        this.key = key;
        this.calls = calls;
    }

    @Override
    List<Object> getKey(RowChange change) {
        return change.isOutput()
                ? change.row().subList(0, key.length)
                : RowChange.projectRow(change.row(), key);
    }

    @Override
    KeyTracker createKeyTracker() {
        RowCounts<List<Object>> rows = new RowCounts<>();
        return (tick, in, out) -> {
            for (RowChange change : in) {
                if (!change.isKeepAlive()
                        && (change.isAccumulate() || rows.counts().containsKey(change.row()))) {
                    rows.applyChange(change.kind(), change.row());
                }
            }
            RowChange result = out.isEmpty() ? null : out.get(out.size() - 1);
            if (result != null && result.isAccumulate()) {
                calls.checkBounds(result.row(), rows.counts().keySet());
            }
        };
    }
}
