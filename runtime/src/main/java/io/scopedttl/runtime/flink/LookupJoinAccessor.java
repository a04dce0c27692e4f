// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.release.FlinkCapability;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.collector.ListenableCollector;
import org.apache.flink.table.runtime.operators.join.lookup.LookupJoinRunner;
import org.apache.flink.util.Collector;

/** Accesses the private members of Flink's lookup join with state. */
public final class LookupJoinAccessor {
    private final LookupJoinRunner runner;
    private final boolean isLookupUnique;
    private final Supplier<RowData> emptyRowReader;
    private final Supplier<ListenableCollector<RowData>> collectorReader;
    private final Supplier<ListenableCollector.CollectListener<RowData>> listenerReader;

    public LookupJoinAccessor(Object operator) {
        Object function = StreamOperatorAccessor.getFunction(operator);
        runner = ReflectionAccess.readField(function, "lookupJoinRunner");
        isLookupUnique =
                ReflectionAccess.<Boolean>readField(function, "lookupKeyContainsPrimaryKey");
        emptyRowReader = ReflectionAccess.createFieldReader(function, "emptyRow");
        listenerReader = ReflectionAccess.createFieldReader(function, "collectListener");
        collectorReader = ReflectionAccess.createFieldReader(runner, "collector");
    }

    /** Returns the name of the value state that holds the rows found for a key. */
    public String getStateName() {
        return isLookupUnique
                ? StreamOperatorAccessor.UNIQUE_ROW_STATE_NAME
                : StreamOperatorAccessor.MATERIALIZED_ROWS_STATE_NAME;
    }

    /** Returns false if Flink creates the state before it sets the TTL, and never expires it. */
    public boolean supportsTimestamps() {
        return isLookupUnique || FlinkCapability.LOOKUP_JOIN_LIST_STATE_TTL.isAvailable();
    }

    /** Returns the rows in {@code storedValue}, a value of the state. */
    @SuppressWarnings("unchecked")
    public List<RowData> getStoredRows(Object storedValue) {
        return isLookupUnique ? List.of((RowData) storedValue) : (List<RowData>) storedValue;
    }

    public boolean isLeftJoin() {
        return ReflectionAccess.<Boolean>readField(runner, "isLeftOuterJoin");
    }

    /** Returns false if {@code storedValue} records a lookup that found no row. */
    public boolean hasMatch(Object storedValue) {
        return !emptyRowReader.get().equals(getStoredRows(storedValue).get(0));
    }

    /**
     * Joins {@code inputRow} with {@code storedRows} as if a lookup had found them, and stores
     * nothing. Flink stores a row before it evaluates the join condition, so some may not match.
     */
    public void joinStoredRows(
            RowData inputRow, List<RowData> storedRows, Consumer<RowData> resultConsumer) {
        Collector<RowData> output =
                new Collector<>() {
                    @Override
                    public void collect(RowData result) {
                        resultConsumer.accept(result);
                    }

                    @Override
                    public void close() {}
                };
        ListenableCollector<RowData> collector = collectorReader.get();
        runner.prepareCollector(inputRow, output);
        collector.setCollectListener(null);
        for (RowData row : storedRows) {
            if (!emptyRowReader.get().equals(row)) {
                collector.collect(row);
            }
        }
        collector.setCollectListener(listenerReader.get());
        runner.padNullForLeftJoin(inputRow, output);
    }
}
