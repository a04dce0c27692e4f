// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.codegen.WatermarkGeneratorCodeGenerator$;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGenerator;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Accesses the watermarks that Flink pushes down into a source, whose API differs between Flink
 * versions.
 */
public final class PushedWatermarks {
    /**
     * The field that contains the row-time expression. Before 2.2, Flink stores only the watermark
     * expression.
     */
    private static final String ROWTIME_FIELD = "rowtimeExpr";

    private PushedWatermarks() {}

    public static @Nullable RexNode findRowtimeExpression(WatermarkPushDownSpec spec) {
        return FlinkCapability.WATERMARK_ROWTIME_EXPRESSION.isAvailable()
                ? ReflectionAccess.readNullableField(spec, ROWTIME_FIELD)
                : null;
    }

    public static GeneratedWatermarkGenerator generateWatermarkGenerator(
            RexNode expression, RowType rowType, PlannerBase planner) {
        List<Object> arguments =
                new ArrayList<>(
                        List.of(
                                planner.getTableConfig(),
                                planner.getFlinkContext().getClassLoader(),
                                rowType,
                                expression));
        // The number of trailing optional arguments depends on the Flink version.
        arguments.addAll(
                Collections.nCopies(
                        FlinkCapability.WATERMARK_ROWTIME_EXPRESSION.isAvailable() ? 2 : 1,
                        Option.empty()));
        return ReflectionAccess.invokeMethod(
                WatermarkGeneratorCodeGenerator$.MODULE$,
                "generateWatermarkGenerator",
                arguments.toArray());
    }
}
