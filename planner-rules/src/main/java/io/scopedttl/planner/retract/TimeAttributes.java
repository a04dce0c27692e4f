// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.flink.Nodes;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelShuttle;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.calcite.RelTimeIndicatorConverter;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalIntermediateTableScan;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalUnion;

/**
 * Turns time attributes into plain timestamps behind a {@link RetractionMarker}, as a retraction
 * comes long after its row's time. The nodes are for Flink's time indicator stage, which adapts
 * each consumer to the type that visiting its input returns.
 */
final class TimeAttributes {
    private TimeAttributes() {}

    /** See {@link PlaceholderTable} for {@code index}. */
    static RelNode createMaterializingScan(RetractionMarker marker, int index) {
        return new FlinkLogicalIntermediateTableScan(
                marker.getCluster(), marker.getTraitSet(), new PlaceholderTable(marker, index)) {
            @Override
            public RelNode accept(RelShuttle shuttle) {
                if (!(shuttle instanceof RelTimeIndicatorConverter)) {
                    return super.accept(shuttle);
                }
                RelDataTypeFactory types = getCluster().getTypeFactory();
                RelDataTypeFactory.Builder plainType = types.builder();
                for (RelDataTypeField field : marker.getRowType().getFieldList()) {
                    plainType.add(field.getName(), toPlainType(types, field.getType()));
                }
                return new PlaceholderTable(
                                marker.withInput(
                                        marker.getInput(), plainType.build(), marker.identity),
                                index)
                        .createScan();
            }
        };
    }

    private static RelDataType toPlainType(RelDataTypeFactory types, RelDataType type) {
        return FlinkTypeFactory.isTimeIndicatorType(type)
                ? types.createTypeWithNullability(
                        types.createSqlType(type.getSqlTypeName(), type.getPrecision()),
                        type.isNullable())
                : type;
    }

    /** Flink rejects a union whose column is a time attribute in only some of the inputs. */
    static RelNode createMaterializingUnion(Union union) {
        return new FlinkLogicalUnion(
                union.getCluster(), union.getTraitSet(), union.getInputs(), union.all) {
            @Override
            public RelNode accept(RelShuttle shuttle) {
                if (!(shuttle instanceof RelTimeIndicatorConverter)) {
                    return super.accept(shuttle);
                }
                List<RelNode> visitedInputs =
                        getInputs().stream().map(input -> input.accept(shuttle)).collect(toList());
                return union.copy(
                        getTraitSet(),
                        visitedInputs.stream()
                                .map(input -> alignColumns(input, visitedInputs))
                                .collect(toList()));
            }
        };
    }

    /** Materializes each time attribute of {@code input} that one of {@code allInputs} lacks. */
    private static RelNode alignColumns(RelNode input, List<RelNode> allInputs) {
        RexBuilder rexBuilder = input.getCluster().getRexBuilder();
        List<? extends RexNode> columns = rexBuilder.identityProjects(input.getRowType());
        List<RexNode> projects = new ArrayList<>();
        for (RexNode column : columns) {
            boolean isCommon =
                    allInputs.stream()
                            .map(other -> Nodes.getColumnType(other, projects.size()))
                            .allMatch(FlinkTypeFactory::isTimeIndicatorType);
            projects.add(isCommon ? column : materializeColumn(rexBuilder, column));
        }
        return projects.equals(columns)
                ? input
                : MarkerLifter.createCalc(
                        input, projects, input.getRowType().getFieldNames(), null);
    }

    private static RexNode materializeColumn(RexBuilder rexBuilder, RexNode column) {
        RelDataType type = column.getType();
        if (FlinkTypeFactory.isRowtimeIndicatorType(type)) {
            return rexBuilder.makeAbstractCast(
                    toPlainType(rexBuilder.getTypeFactory(), type), column);
        }
        return FlinkTypeFactory.isProctimeIndicatorType(type)
                ? rexBuilder.makeCall(FlinkSqlOperatorTable.PROCTIME_MATERIALIZE, column)
                : column;
    }
}
