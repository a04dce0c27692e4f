// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.fragment.ClosedPeriodPlanner;
import io.scopedttl.planner.fragment.FragmentCutter;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.planner.fragment.RowKeyPlanner;
import io.scopedttl.planner.fragment.UpstreamRetentionPropagator;
import io.scopedttl.planner.retract.MarkerInserter;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.ScopeMarkerRemover;
import io.scopedttl.planner.scope.TableTtlSettings;
import io.scopedttl.planner.trace.KeyedRetentions;
import io.scopedttl.planner.trace.OperatorTree;
import io.scopedttl.planner.trace.OperatorTreeBuilder;
import io.scopedttl.planner.trace.TableTtlResolver;
import io.scopedttl.planner.trace.TracingOptimizer;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/**
 * The rewrite pass for one statement. It transforms a relational tree with scope markers into
 * Flink's exec nodes.
 */
final class FragmentPass {
    private final List<RelNode> optimizedRoots;
    private final @Nullable FragmentedPlan fragmentedPlan;

    /**
     * Resolves scopes, optimizes the statement, traces its operators and partitions the plan into
     * fragments.
     *
     * @param alwaysFragment true to create a single fragment for a statement without hints
     */
    FragmentPass(
            StreamPlanner planner,
            List<RelNode> hintedRoots,
            TableTtlSettings settings,
            boolean alwaysFragment) {
        ScopeMarkerRemover markerRemover = new ScopeMarkerRemover();
        MarkerInserter retractionMarkers =
                new MarkerInserter(settings, markerRemover.getInventory());

        List<RelNode> markedRoots =
                hintedRoots.stream()
                        .map(retractionMarkers::insertMarkers)
                        .collect(Collectors.toList());

        // 1. Resolve scopes: assign each operator of the original query to the innermost enclosing
        // hint.
        List<OperatorTree> queries =
                markedRoots.stream()
                        .map(OperatorTreeBuilder::resolveScopes)
                        .collect(Collectors.toList());

        // 2. Run Flink's optimizer without the hints, so that they cannot change the plan.
        List<RelNode> unmarkedRoots =
                markedRoots.stream().map(markerRemover::removeMarkers).collect(Collectors.toList());
        TracingOptimizer optimizer = new TracingOptimizer(planner, markerRemover);
        optimizedRoots =
                JavaConverters.seqAsJavaList(
                        optimizer.optimize(JavaConverters.asScalaBuffer(unmarkedRoots)));
        // The optimizer can remove a table, and adds that of a temporal table function.
        if (Stream.concat(markedRoots.stream(), optimizedRoots.stream())
                .anyMatch(settings::isAnyTableRead)) {
            markerRemover.getInventory().recordSetting();
        }
        if (!alwaysFragment && !markerRemover.getInventory().hasHints()) {
            fragmentedPlan = null;
            return;
        }

        // 3. Trace each physical operator back through the optimizer stages to its original
        // operators.
        if (markerRemover.getInventory().hasHints()) {
            KeyedRetentions.recordKeyedHints(queries, unmarkedRoots);
        }
        List<OperatorTree> traced = optimizer.traceQueries(queries, optimizedRoots);

        // 4. Partition the plan at scope boundaries, and register each fragment as the input of the
        // next.
        Retention jobRetention =
                Retention.ofMillis(planner.getTableConfig().getIdleStateRetention().toMillis());
        fragmentedPlan =
                FragmentCutter.partitionPlan(
                        optimizedRoots,
                        traced,
                        jobRetention,
                        markerRemover.getInventory(),
                        new TableTtlResolver(settings));
    }

    /**
     * Returns true if the tree can contain hints. This includes table functions, because the hints
     * of a temporal table function appear only during optimization.
     */
    static boolean canContainHints(RelNode rel) {
        return rel instanceof ScopeMarker
                || (rel instanceof TableFunctionScan && rel.getInputs().isEmpty())
                || RelChildren.getChildren(rel).stream().anyMatch(FragmentPass::canContainHints);
    }

    /** Returns the root nodes of the plan that Flink optimized. */
    List<RelNode> getOptimizedRoots() {
        return optimizedRoots;
    }

    /**
     * Returns the fragmented plan, or null if the statement has no hint and {@code alwaysFragment}
     * was false.
     */
    @Nullable FragmentedPlan getFragmentedPlan() {
        return fragmentedPlan;
    }

    /**
     * Step 5: returns the roots for Flink to translate, each operator with the retention of its
     * fragment.
     */
    List<RelNode> getRootsToTranslate() {
        return fragmentedPlan == null ? optimizedRoots : fragmentedPlan.getRoots();
    }

    /**
     * Step 6: after translation, extends retentions so that no key expires in an operator before it
     * expires in a join of the same scope. Then marks the operators that close periods, and each
     * Top-N whose row key is used.
     */
    void completeExecNodes() {
        if (fragmentedPlan != null) {
            UpstreamRetentionPropagator.extendRetentions(fragmentedPlan);
            ClosedPeriodPlanner.markNodes(fragmentedPlan);
            RowKeyPlanner.markNodes(fragmentedPlan);
        }
    }
}
