// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.List;

/** Models one partition of an unbounded OVER window on processing time. */
final class OverWindowModel extends KeyModel {
    private final CallModels calls;
    private final List<RowChange> pendingChanges = new ArrayList<>();

    OverWindowModel(CallModels calls) {
        this.calls = calls;
    }

    @Override
    void applyChange(RowChange change, int tick) {
        pendingChanges.add(change);
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        if (out.size() != pendingChanges.size()) {
            throw new OutputMismatchException("unexpected row count", "emitted " + out);
        }
        for (RowChange emitted : out) {
            calls.applyChange(pendingChanges.remove(0), tick);
            calls.checkResults(emitted.row(), tick);
        }
    }

    @Override
    boolean repeatsResult() {
        return false;
    }
}
