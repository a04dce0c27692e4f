// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.RowKind;

/**
 * A table as a multiset of rows, materialized from a changelog. A negative count is a retraction
 * that has no matching row.
 */
public record RowCounts<R>(Map<R, Integer> counts) implements Serializable {
    public RowCounts() {
        this(new HashMap<>());
    }

    /** Returns true if a change of {@code kind} adds its row, and false if it retracts it. */
    public static boolean isAccumulate(RowKind kind) {
        return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER;
    }

    /** Adds or retracts {@code row}, and returns its new count. */
    public int applyChange(RowKind kind, R row) {
        return addRow(row, isAccumulate(kind) ? 1 : -1);
    }

    /**
     * Adds {@code delta} to the count of {@code row}, and returns the new count. A row whose count
     * is zero is removed.
     */
    public int addRow(R row, int delta) {
        counts.merge(row, delta, (old, added) -> old + added == 0 ? null : old + added);
        return getCount(row);
    }

    public void addAll(Map<R, Integer> deltas) {
        deltas.forEach(this::addRow);
    }

    public int getCount(R row) {
        return counts.getOrDefault(row, 0);
    }

    /**
     * Returns the rows that this table has more often than {@code other}, in their natural order.
     */
    public List<R> findSurplusRows(RowCounts<R> other) {
        return counts.keySet().stream()
                .filter(row -> getCount(row) > other.getCount(row))
                .sorted()
                .toList();
    }
}
