// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.Proxies;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepRelVertex;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.rules.MultiJoin;
import org.apache.flink.table.planner.hint.StateTtlHint;
import org.apache.flink.table.planner.plan.metadata.FlinkDefaultRelMetadataProvider;
import org.apache.flink.table.planner.plan.metadata.FlinkMetadata;
import org.apache.flink.table.planner.plan.metadata.FlinkRelMetadataQuery;
import org.apache.flink.table.planner.plan.nodes.calcite.LegacySink;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalJoin;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalMultiJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMultiJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalOverAggregateBase;
import org.apache.flink.table.planner.plan.optimize.QueryHintsResolver;
import org.apache.flink.table.planner.plan.utils.IntervalJoinUtil;
import org.jspecify.annotations.Nullable;

/** Reads the fields of Calcite's and Flink's relational nodes that have no accessor. */
public final class RelNodeAccessor {
    private static final String HINTS_FIELD = "hints";

    private RelNodeAccessor() {}

    /**
     * Returns the STATE_TTL hints of {@code rel} in Flink's keyed form. Only joins and aggregates
     * have them.
     */
    public static List<RelHint> getKeyedHints(RelNode rel) {
        List<RelHint> hints = findHints(rel);
        if (hints == null) {
            return List.of();
        }
        return hints.stream()
                .filter(hint -> StateTtlHint.isStateTtlHint(hint.hintName))
                .collect(toList());
    }

    private static @Nullable List<RelHint> findHints(RelNode rel) {
        if (rel instanceof Hintable) {
            return ((Hintable) rel).getHints();
        }
        boolean isFlinkMultiJoin =
                FlinkCapability.MULTI_JOIN.isAvailable()
                        && (rel instanceof FlinkLogicalMultiJoin
                                || rel instanceof StreamPhysicalMultiJoin);
        boolean hasHintsField =
                rel instanceof StreamPhysicalGroupAggregateBase
                        || rel instanceof Sink
                        || rel instanceof LegacySink
                        || isFlinkMultiJoin
                        || (FlinkCapability.CALCITE_MULTI_JOIN_HINTS.isAvailable()
                                && rel instanceof MultiJoin);
        return hasHintsField ? ReflectionAccess.readNullableField(rel, HINTS_FIELD) : null;
    }

    /**
     * Runs Flink's hint resolver, which replaces the aliases in hints with the inputs that they
     * name.
     */
    public static List<RelNode> resolveHints(List<RelNode> queries) {
        return ReflectionAccess.invokeMethod(new QueryHintsResolver(), "resolve", queries);
    }

    /** Makes the modified monotonicity of each node unknown for which {@code isUnknown} is true. */
    public static void overrideMonotonicity(RelOptCluster cluster, Predicate<RelNode> isUnknown) {
        FlinkMetadata.ModifiedMonotonicity.Handler handler =
                Proxies.createProxy(
                        FlinkMetadata.ModifiedMonotonicity.Handler.class,
                        JaninoRelMetadataProvider.of(FlinkDefaultRelMetadataProvider.INSTANCE())
                                .revise(FlinkMetadata.ModifiedMonotonicity.Handler.class),
                        List.of("getRelModifiedMonotonicity"),
                        (arguments, call) -> {
                            RelNode rel = (RelNode) arguments[0];
                            return isUnknown.test(
                                            rel instanceof HepRelVertex
                                                    ? ((HepRelVertex) rel).getCurrentRel()
                                                    : rel)
                                    ? null
                                    : call.get();
                        });
        cluster.setMetadataQuerySupplier(() -> {
            RelMetadataQuery query = FlinkRelMetadataQuery.instance();
            ReflectionAccess.writeField(query, "modifiedMonotonicityHandler", handler);
            return query;
        });
        cluster.invalidateMetadataQuery();
    }

    /** The type of the parameter of Flink's method differs between versions. */
    public static boolean isIntervalJoin(FlinkLogicalJoin join) {
        return ReflectionAccess.<Boolean>invokeStaticMethod(
                IntervalJoinUtil.class, "satisfyIntervalJoin", join);
    }

    public static Window.Group getWindowFrame(RelNode over) {
        return ReflectionAccess.<Window>readField(over, "logicWindow").groups.get(0);
    }

    /**
     * Returns true if {@code rel} is an OVER window with a bounded RANGE, which clears its state by
     * that range regardless of the retention.
     */
    public static boolean isBoundedRangeWindow(RelNode rel) {
        return rel instanceof StreamPhysicalOverAggregateBase
                && !getWindowFrame(rel).isRows
                && !getWindowFrame(rel).lowerBound.isUnbounded();
    }
}
