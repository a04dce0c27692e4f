// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.flink.RelNodeAccessor;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.core.TableScan;

/**
 * Tells Flink that nothing is known about how the output of a retraction changes. Flink takes any
 * scan for monotonic enough that a COUNT over it can only grow, and would then plan a MAX or a
 * Top-N of that count that cannot take a decrease.
 */
final class NonMonotonicMetadata {
    private NonMonotonicMetadata() {}

    /** Has no effect on a plan without a {@link RetractionMarker}. */
    static void install(RelOptCluster cluster) {
        RelNodeAccessor.overrideMonotonicity(
                cluster,
                rel -> rel instanceof TableScan && RetractionMarker.findIn(rel).isPresent());
    }
}
