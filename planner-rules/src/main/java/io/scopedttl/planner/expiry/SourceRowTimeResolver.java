// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.planner.flink.PushedWatermarks;
import io.scopedttl.runtime.time.RowTimeExtractor;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.exec.spec.DynamicTableSourceSpec;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.EncodingUtils;

/**
 * Determines how to read the event time of rows from a source that generates its own watermarks.
 */
final class SourceRowTimeResolver {
    private SourceRowTimeResolver() {}

    /**
     * Returns the row-time accessors of {@code source}; empty if the time is available only as the
     * record timestamp set by the connector or DataStream.
     */
    static Set<RowTimeExtractor> resolveRowTimes(ExecNode<?> source, PlannerBase planner) {
        RowType rowType = (RowType) source.getOutputType();
        OptionalInt column = findRowtimeColumn(source);
        if (column.isPresent()) {
            return Set.of(RowTimeExtractor.fromColumn(column.getAsInt()));
        }
        Set<RowTimeExtractor> rowTimes = new HashSet<>();
        if (source instanceof CommonExecTableSourceScan) {
            DynamicTableSourceSpec table =
                    ((CommonExecTableSourceScan) source).getTableSourceSpec();
            for (SourceAbilitySpec ability :
                    Objects.requireNonNullElse(
                            table.getSourceAbilities(), List.<SourceAbilitySpec>of())) {
                if (ability instanceof WatermarkPushDownSpec) {
                    getRowTimeExpressions(
                                    (WatermarkPushDownSpec) ability,
                                    table.getContextResolvedTable())
                            .forEach(expression ->
                                    rowTimes.add(createExtractor(expression, rowType, planner)));
                }
            }
        }
        return rowTimes;
    }

    static OptionalInt findRowtimeColumn(ExecNode<?> node) {
        List<LogicalType> types = node.getOutputType().getChildren();
        return IntStream.range(0, types.size())
                .filter(column ->
                        LogicalTypeChecks.canBeTimeAttributeType(types.get(column))
                                && LogicalTypeChecks.isRowtimeAttribute(types.get(column)))
                .findFirst();
    }

    private static RowTimeExtractor createExtractor(
            RexNode expression, RowType rowType, PlannerBase planner) {
        return RowTimeExtractor.fromExpression(
                PushedWatermarks.generateWatermarkGenerator(expression, rowType, planner));
    }

    private static List<RexNode> getRowTimeExpressions(
            WatermarkPushDownSpec spec, ContextResolvedTable table) {
        RexNode rowtime = PushedWatermarks.findRowtimeExpression(spec);
        if (rowtime != null) {
            return List.of(rowtime);
        }
        RexNode watermark = spec.getWatermarkExpr();
        WatermarkSpec declared = table.getResolvedSchema().getWatermarkSpecs().get(0);
        if (declared.getWatermarkExpression()
                .asSummaryString()
                .equals(EncodingUtils.escapeIdentifier(declared.getRowtimeAttribute()))) {
            return List.of(watermark);
        }
        if (watermark.isA(List.of(SqlKind.MINUS, SqlKind.PLUS))
                && SqlTypeUtil.isInterval(((RexCall) watermark).getOperands().get(1).getType())) {
            return List.of(watermark, ((RexCall) watermark).getOperands().get(0));
        }
        throw new ValidationException(
                String.format(
                        "EVENT_TIME cannot determine the row time of %s on this Flink version. Declare"
                                + " its watermark as the time column minus an interval.",
                        QualifiedNames.formatShortName(table.getIdentifier().toList())));
    }
}
