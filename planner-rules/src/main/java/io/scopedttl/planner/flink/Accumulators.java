// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGlobalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGlobalWindowAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupTableAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLocalGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLocalWindowAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalPythonGroupAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowAggregate;
import org.apache.flink.table.planner.plan.utils.AggregateInfoList;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Inspects the accumulators that an aggregate stores per key. */
public final class Accumulators {
    /** The nodes that have the field {@code aggInfoList}. */
    private static final List<Class<?>> CLASSES_WITH_INFO_LIST =
            List.of(
                    StreamPhysicalGroupAggregate.class,
                    StreamPhysicalLocalGroupAggregate.class,
                    StreamPhysicalPythonGroupAggregate.class,
                    StreamPhysicalGroupTableAggregateBase.class,
                    StreamPhysicalWindowAggregate.class,
                    StreamPhysicalLocalWindowAggregate.class,
                    StreamPhysicalGlobalWindowAggregate.class);

    private Accumulators() {}

    /**
     * Returns the accumulator types, or null if {@code aggregate} does not expose them, as for
     * Python aggregates.
     */
    public static @Nullable List<LogicalType> getAccumulatorTypes(RelNode aggregate) {
        AggregateInfoList info = null;
        if (aggregate instanceof StreamPhysicalGlobalGroupAggregate) {
            info = ((StreamPhysicalGlobalGroupAggregate) aggregate).globalAggInfoList();
        } else if (CLASSES_WITH_INFO_LIST.stream().anyMatch(type -> type.isInstance(aggregate))) {
            info = ReflectionAccess.readNullableField(aggregate, "aggInfoList");
        }
        return info == null
                ? null
                : Arrays.stream(info.getAccTypes()).map(DataType::getLogicalType).collect(toList());
    }

    /**
     * Returns true if {@code type} contains a data view or an object, which can accumulate any
     * number of values.
     */
    public static boolean canGrowUnbounded(LogicalType type) {
        return LogicalTypeChecks.hasNested(
                type,
                nestedType ->
                        nestedType.isAnyOf(LogicalTypeRoot.RAW, LogicalTypeRoot.STRUCTURED_TYPE));
    }
}
