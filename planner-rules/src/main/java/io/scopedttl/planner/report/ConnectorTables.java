// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.connector.ConnectorCatalog;
import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.connector.TableDefinition;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.ConnectorState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ExternalCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;

/** Matches the tables of a plan with the profiles of their connectors. */
final class ConnectorTables {
    private ConnectorTables() {}

    /**
     * Returns the options of {@code table}, with the {@code connector} that its catalog implies.
     */
    static Map<String, String> getOptions(ContextResolvedTable table) {
        if (!hasDefinition(table)) {
            return Map.of();
        }
        Map<String, String> options = new HashMap<>(table.getResolvedTable().getOptions());
        table.getCatalog()
                .filter(ConnectorCatalog.class::isInstance)
                .map(catalog -> ((ConnectorCatalog) catalog).getConnectorName())
                .ifPresent(connector -> options.putIfAbsent("connector", connector));
        return options;
    }

    /**
     * Returns true if {@code table} has options. The table of a DataStream throws if asked for
     * them.
     */
    static boolean hasDefinition(ContextResolvedTable table) {
        return !table.isAnonymous() && !(table.getTable() instanceof ExternalCatalogTable);
    }

    /** Returns the state that the connectors of the sinks among {@code nodes} maintain. */
    static List<ConnectorState> getSinkStates(List<FragmentNode> nodes) {
        return nodes.stream()
                .map(FragmentNode::getOperator)
                .filter(Sink.class::isInstance)
                .flatMap(sink -> findSinkState(((Sink) sink).contextResolvedTable()).stream())
                .collect(toList());
    }

    private static Optional<ConnectorState> findSinkState(ContextResolvedTable table) {
        Map<String, String> options = getOptions(table);
        if (options.isEmpty() || !(table.getResolvedTable() instanceof ResolvedCatalogTable)) {
            return Optional.empty();
        }
        ResolvedCatalogTable resolved = table.getResolvedTable();
        List<String> primaryKey =
                resolved.getResolvedSchema()
                        .getPrimaryKey()
                        .map(UniqueConstraint::getColumns)
                        .orElse(List.of());
        String name = QualifiedNames.formatShortName(table.getIdentifier().toList());
        return ConnectorProfile.forOptions(options)
                .findSinkIndex(
                        new TableDefinition(
                                options, primaryKey, resolved.getPartitionKeys(), false))
                .map(index ->
                        new ConnectorState(name, index.getRetention(), index.getTtlOptionKey()));
    }
}
