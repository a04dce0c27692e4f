// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the checks know about a job's data beyond its operators: the times in its keys, and its
 * tables. It is not serialized, so a job from a JSON report has {@link #UNKNOWN}.
 */
public final class DataFlow {
    static final DataFlow UNKNOWN = new DataFlow(Map.of(), Map.of());

    private final Map<Integer, List<TimeColumn>> keyColumns;
    private final Map<Integer, TableAccess> tables;
    private final Map<String, Duration> updateHorizons;

    /** Creates a data flow without update horizons. The keys of both maps are operator IDs. */
    public DataFlow(Map<Integer, List<TimeColumn>> keyColumns, Map<Integer, TableAccess> tables) {
        this(keyColumns, tables, Map.of());
    }

    private DataFlow(
            Map<Integer, List<TimeColumn>> keyColumns,
            Map<Integer, TableAccess> tables,
            Map<String, Duration> updateHorizons) {
        this.keyColumns = Map.copyOf(keyColumns);
        this.tables = Map.copyOf(tables);
        this.updateHorizons = Map.copyOf(updateHorizons);
    }

    /** Returns a copy with the declared {@code horizons}, by qualified table name. */
    public DataFlow withUpdateHorizons(Map<String, Duration> horizons) {
        return new DataFlow(keyColumns, tables, horizons);
    }

    /** Returns the key columns of a stateful {@code operator}, or the primary key of a sink. */
    public List<TimeColumn> getKeyColumns(Operator operator) {
        return keyColumns.getOrDefault(operator.getId(), List.of());
    }

    /** Returns the table of a source or sink; empty if it has no definition. */
    public Optional<TableAccess> findTable(Operator operator) {
        return Optional.ofNullable(tables.get(operator.getId()));
    }

    /** Returns the update horizon that is declared for the table of a source or sink. */
    public Optional<Duration> findUpdateHorizon(Operator operator) {
        return findTable(operator).map(table -> updateHorizons.get(table.getIdentifier()));
    }
}
