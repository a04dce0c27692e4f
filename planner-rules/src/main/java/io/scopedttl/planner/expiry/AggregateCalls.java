// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.utils.AggSqlFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Classifies aggregate calls by the properties that affect expiry. For an unknown function, the
 * worst case is assumed.
 */
final class AggregateCalls {
    /** Functions whose result contains no input values other than a minimum or maximum. */
    private static final Set<String> SUMMARY_FUNCTIONS =
            Set.of("COUNT", "SUM", "$SUM0", "AVG", "MIN", "MAX", "$WELFORD_M2$1");

    private AggregateCalls() {}

    /**
     * Returns the indexes of the DISTINCT sets whose values can appear in a result. Flink creates
     * one set per argument list, numbered in order of first occurrence.
     */
    static Set<Integer> findExposedDistinctIndexes(List<AggregateCall> calls) {
        List<List<Integer>> argumentLists = new ArrayList<>();
        Set<Integer> exposedIndexes = new HashSet<>();
        for (AggregateCall call : calls) {
            if (call.isDistinct() && !call.isApproximate() && !call.getArgList().isEmpty()) {
                if (!argumentLists.contains(call.getArgList())) {
                    argumentLists.add(call.getArgList());
                }
                if (!isSummaryFunction(call)) {
                    exposedIndexes.add(argumentLists.indexOf(call.getArgList()));
                }
            }
        }
        return exposedIndexes;
    }

    /**
     * Returns true if {@code call} is a user-defined function that can mutate an object after
     * returning it.
     */
    static boolean hasMutableResult(AggregateCall call) {
        LogicalType resultType = FlinkTypeFactory.toLogicalType(call.getType());
        return isUserDefined(call)
                && !resultType.is(LogicalTypeRoot.BOOLEAN)
                && !resultType.isAnyOf(
                        LogicalTypeFamily.NUMERIC,
                        LogicalTypeFamily.CHARACTER_STRING,
                        LogicalTypeFamily.DATETIME,
                        LogicalTypeFamily.INTERVAL);
    }

    private static boolean isSummaryFunction(AggregateCall call) {
        return !isUserDefined(call) && SUMMARY_FUNCTIONS.contains(call.getAggregation().getName());
    }

    private static boolean isUserDefined(AggregateCall call) {
        SqlAggFunction function = call.getAggregation();
        return function instanceof AggSqlFunction
                || (function instanceof BridgingSqlAggFunction
                        && !(((BridgingSqlAggFunction) function).getDefinition()
                                instanceof BuiltInFunctionDefinition));
    }
}
