// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.List;
import java.util.Objects;

/** Models one key of the table aggregate that emits a row per distinct value. */
final class TableAggregateModel extends AggregateKeyModel {
    private final int argumentIndex;

    TableAggregateModel(int argumentIndex) {
        super(Batching.NONE);
        this.argumentIndex = argumentIndex;
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        List<Object> expected =
                rows.stream()
                        .map(row -> row.get(argumentIndex))
                        .filter(Objects::nonNull)
                        .distinct()
                        .sorted()
                        .toList();
        if (!resultRows.stream().map(row -> row.get(1)).sorted().toList().equals(expected)) {
            throw new OutputMismatchException(
                    "unexpected rows", "actual " + resultRows + ", expected " + expected);
        }
    }
}
