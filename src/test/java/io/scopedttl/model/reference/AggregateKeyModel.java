// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.RowKind;

/** Models a key that accumulates the rows of a changelog, as in an aggregate. */
abstract class AggregateKeyModel extends KeyModel {
    /** The mini-batch mode. */
    enum Batching {
        NONE,
        ORDERED,
        /** The batches of parallel local aggregates arrive in any order. */
        UNORDERED
    }

    final List<List<Object>> rows = new ArrayList<>();
    private final Batching batching;

    /** The last tick at which a retraction was dropped because the key had no state. */
    private int lastDropTick = -1;

    private int lastAppliedTick = -1;
    private boolean followsUpdateBefore;

    AggregateKeyModel(Batching batching) {
        this.batching = batching;
    }

    /** Called after each change that modifies {@link #rows}. */
    void onChangeApplied(RowChange change, int tick) {}

    @Override
    final void applyChange(RowChange change, int tick) {
        // Both rows of an update are in the same subtask's batches, but another row may overtake
        // the retraction.
        boolean mayOvertake =
                batching == Batching.UNORDERED
                        && lastDropTick == tick
                        && change.isAccumulate()
                        && !followsUpdateBefore;
        // The retraction of an expired row may overtake an equal row from another subtask.
        mayOvertake |=
                batching == Batching.UNORDERED
                        && lastAppliedTick == tick
                        && !change.isAccumulate()
                        && expiredInputRows.contains(change.row());
        followsUpdateBefore = change.kind() == RowKind.UPDATE_BEFORE;
        if (change.isAccumulate() ? rows.add(change.row()) : rows.remove(change.row())) {
            isUnconstrained = mayOvertake;
            lastAppliedTick = tick;
            onChangeApplied(change, tick);
        } else {
            // A key that has restarted cannot tell this retraction from that of a live row.
            isUnconstrained =
                    !rows.isEmpty() || (batching == Batching.UNORDERED && lastAppliedTick == tick);
            lastDropTick = tick;
        }
    }
}
