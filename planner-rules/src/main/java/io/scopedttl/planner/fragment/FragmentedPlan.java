// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import io.scopedttl.planner.scope.MarkerInventory;
import io.scopedttl.runtime.Retention;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/** An optimized plan in which every operator belongs to a fragment. */
public final class FragmentedPlan {
    private final List<RelNode> roots;
    private final List<FragmentNode> nodes;
    private final Retention jobRetention;
    private final MarkerInventory markerInventory;

    FragmentedPlan(
            List<RelNode> roots,
            List<FragmentNode> nodes,
            Retention jobRetention,
            MarkerInventory markerInventory) {
        this.roots = roots;
        this.nodes = nodes;
        this.jobRetention = jobRetention;
        this.markerInventory = markerInventory;
    }

    public List<RelNode> getRoots() {
        return roots;
    }

    /** Returns the nodes in topological order, inputs first. */
    public List<FragmentNode> getNodes() {
        return nodes;
    }

    /** Returns the retention that applies outside every scope. */
    public Retention getJobRetention() {
        return jobRetention;
    }

    public MarkerInventory getMarkerInventory() {
        return markerInventory;
    }
}
