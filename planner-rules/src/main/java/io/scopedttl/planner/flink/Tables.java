// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.kind.OperatorKind;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecSink;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.schema.FlinkPreparingTableBase;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.jspecify.annotations.Nullable;

/** Resolves the names of the tables that physical operators read and write. */
public final class Tables {
    private Tables() {}

    /**
     * Returns the table name of {@code rel}, or null if it has none. Flink's description is not
     * used, because it includes the table options.
     */
    public static @Nullable String findTableName(RelNode rel) {
        if (rel instanceof Sink) {
            ContextResolvedTable table = ((Sink) rel).contextResolvedTable();
            return table.isAnonymous()
                    ? null
                    : QualifiedNames.formatShortName(table.getIdentifier().toList());
        }
        RelOptTable table = findInputTable(rel);
        if (table instanceof TableSourceTable
                && ((TableSourceTable) table).contextResolvedTable().isAnonymous()) {
            // The generated name differs between runs.
            return "anonymous";
        }
        return table instanceof FlinkPreparingTableBase
                ? QualifiedNames.formatShortName(((FlinkPreparingTableBase) table).getNames())
                : null;
    }

    /**
     * Returns the full path of the table that {@code rel} scans or looks up; empty if it reads
     * none.
     */
    public static List<String> getInputTablePath(RelNode rel) {
        RelOptTable table = findInputTable(rel);
        return table instanceof FlinkPreparingTableBase
                ? ((FlinkPreparingTableBase) table).getNames()
                : List.of();
    }

    private static @Nullable RelOptTable findInputTable(RelNode rel) {
        if (Nodes.hasKind(rel, OperatorKind.RETRACTION)) {
            return null;
        }
        return rel instanceof CommonPhysicalLookupJoin
                ? ((CommonPhysicalLookupJoin) rel).temporalTable()
                : rel.getTable();
    }

    /** Returns the table name of a source or sink; empty for other nodes and anonymous tables. */
    public static Optional<String> findTableName(ExecNode<?> node) {
        return Optional.ofNullable(findTable(node))
                .filter(table -> !table.isAnonymous())
                .map(table -> QualifiedNames.formatShortName(table.getIdentifier().toList()));
    }

    private static @Nullable ContextResolvedTable findTable(ExecNode<?> node) {
        if (node instanceof CommonExecTableSourceScan) {
            return ((CommonExecTableSourceScan) node)
                    .getTableSourceSpec()
                    .getContextResolvedTable();
        }
        return node instanceof CommonExecSink
                ? ((CommonExecSink) node).getTableSinkSpec().getContextResolvedTable()
                : null;
    }
}
