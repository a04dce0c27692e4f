// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;

/** Recognizes the nodes that Flink creates for the name of a table. */
final class TableScans {
    private TableScans() {}

    /**
     * Returns the scan if {@code rel} is one, or is the watermark assigner above a scan and its
     * computed columns.
     */
    static Optional<TableScan> findScan(RelNode rel) {
        RelNode node = rel;
        if (node instanceof WatermarkAssigner) {
            do {
                node = node.getInput(0);
            } while (node instanceof Project);
        }
        return node instanceof TableScan ? Optional.of((TableScan) node) : Optional.empty();
    }
}
