// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.connector.StorageLocation;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.analysis.UniqueKeys;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.DataFlow;
import io.scopedttl.report.TableAccess;
import io.scopedttl.report.TimeColumn;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/**
 * Collects the times in the keys of a plan's operators, and the tables that it reads and writes.
 */
final class DataFlowBuilder {
    private final TimeColumnResolver timeResolver;
    private final Map<Integer, List<TimeColumn>> keyColumns = new HashMap<>();
    private final Map<Integer, TableAccess> tables = new HashMap<>();

    private DataFlowBuilder(Map<FragmentNode, Integer> operatorIds) {
        timeResolver = new TimeColumnResolver(operatorIds);
    }

    /** Returns the data flow of the nodes that have the {@code operatorIds} in a report. */
    static DataFlow buildDataFlow(Map<FragmentNode, Integer> operatorIds) {
        DataFlowBuilder builder = new DataFlowBuilder(operatorIds);
        operatorIds.forEach(builder::addNode);
        return new DataFlow(builder.keyColumns, builder.tables);
    }

    private void addNode(FragmentNode node, int id) {
        RelNode rel = node.getOperator();
        if (rel instanceof Sink) {
            addSink(node, id, ((Sink) rel).contextResolvedTable());
        } else if (node.getInputs().isEmpty() && rel.getTable() instanceof TableSourceTable) {
            addTable(
                    id,
                    ((TableSourceTable) rel.getTable()).contextResolvedTable(),
                    ChangelogAnalyzer.hasPlannedRowKind(rel, RowKind.UPDATE_BEFORE)
                            ? Set.of(TableAccess.Trait.EMITS_UPDATE_BEFORE)
                            : Set.of(),
                    Map.of());
        } else if (node.isStateful() && !node.getInputs().isEmpty()) {
            keyColumns.put(id, getInputColumns(node, Nodes.getDistributionKeys(rel.getInput(0))));
        }
    }

    private void addSink(FragmentNode node, int id, ContextResolvedTable table) {
        ResolvedSchema schema = table.getResolvedSchema();
        List<String> names = DataType.getFieldNames(schema.toPhysicalRowDataType());
        // A row-level UPDATE or DELETE, or a DataStream, has other columns than its table.
        if (!ConnectorTables.hasDefinition(table)
                || names.size() > node.getInput(0).getRowType().getFieldCount()) {
            return;
        }
        List<Integer> primaryKey =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()).stream()
                        .map(names::indexOf)
                        .collect(toList());
        keyColumns.put(id, getInputColumns(node, primaryKey));
        Set<TableAccess.Trait> traits = EnumSet.noneOf(TableAccess.Trait.class);
        if (!primaryKey.isEmpty()) {
            traits.add(TableAccess.Trait.HAS_PRIMARY_KEY);
            if (UniqueKeys.getUniqueKeys(node.getOperator().getInput(0)).stream()
                    .anyMatch(ImmutableBitSet.of(primaryKey)::contains)) {
                traits.add(TableAccess.Trait.UNIQUE_BY_PRIMARY_KEY);
            }
        }
        Map<String, TimeColumn> writtenColumns = new HashMap<>();
        for (int column = 0; column < names.size(); column++) {
            writtenColumns.put(names.get(column), timeResolver.getColumn(node.getInput(0), column));
        }
        addTable(id, table, traits, writtenColumns);
    }

    private List<TimeColumn> getInputColumns(FragmentNode node, List<Integer> columns) {
        return columns.stream()
                .map(column -> timeResolver.getColumn(node.getInput(0), column))
                .collect(toList());
    }

    private void addTable(
            int id,
            ContextResolvedTable table,
            Set<TableAccess.Trait> traits,
            Map<String, TimeColumn> writtenColumns) {
        if (ConnectorTables.hasDefinition(table)) {
            String identifier = table.getIdentifier().asSerializableString();
            StorageLocation location =
                    StorageLocation.of(identifier, table.getResolvedTable().getOptions());
            tables.put(id, new TableAccess(identifier, location, traits, writtenColumns));
        }
    }
}
