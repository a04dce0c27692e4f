// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.List;
import java.util.function.Supplier;

/** Models one key of a group aggregate. */
final class GroupAggregateModel extends AggregateKeyModel {
    private final Supplier<CallModels> callsFactory;
    private final Batching batching;
    private CallModels calls;

    GroupAggregateModel(Supplier<CallModels> callsFactory, Batching batching) {
        super(batching);
        this.callsFactory = callsFactory;
        this.batching = batching;
        calls = callsFactory.get();
    }

    @Override
    void onChangeApplied(RowChange change, int tick) {
        calls.applyChange(change, tick);
        if (rows.isEmpty() && batching == Batching.NONE) {
            calls = callsFactory.get();
        }
    }

    @Override
    void refreshEntries(List<Object> row, int tick) {
        calls.refreshValues(row, tick);
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        if (resultRows.size() != Math.min(1, rows.size())) {
            throw new OutputMismatchException(
                    "unexpected row count", "result " + resultRows + " for input " + rows);
        }
        if (rows.isEmpty()) {
            calls = callsFactory.get();
        } else {
            calls.checkResults(resultRows.get(0), tick);
        }
    }
}
