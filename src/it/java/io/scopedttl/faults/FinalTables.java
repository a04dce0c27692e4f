// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.faults.Scenario.Branch;
import io.scopedttl.support.RowCounts;
import java.util.List;
import java.util.stream.IntStream;

/** Compares the tables that a job's sinks have published with the expected ones. */
final class FinalTables {
    private static final int MAX_PRINTED_ROWS = 8;

    private FinalTables() {}

    static void verifyTables(Scenario scenario, TaskControl control) {
        for (int index = 0; index < scenario.branches().size(); index++) {
            Branch branch = scenario.branches().get(index);
            RowCounts<String> expected = computeExpectedTable(scenario.workload(), branch);
            RowCounts<String> actual = mergePublishedTables(control, index);
            if (!actual.equals(expected)) {
                String missing = formatRows(expected.findSurplusRows(actual));
                String unexpected = formatRows(actual.findSurplusRows(expected));
                throw new Violation(
                        "incorrect final table of %s, with %d expected rows%n  missing %s%n  unexpected %s"
                                .formatted(branch, expected.counts().size(), missing, unexpected));
            }
        }
    }

    static boolean areRetractionsComplete(Scenario scenario, TaskControl control) {
        Branch last = scenario.branches().getLast();
        return last.query() != Query.RETRACTED
                || mergePublishedTables(control, scenario.branches().size() - 1)
                        .equals(computeExpectedTable(scenario.workload(), last));
    }

    private static RowCounts<String> computeExpectedTable(Workload workload, Branch branch) {
        // The last watermark is a millisecond before the last row.
        int firstIndex =
                branch.query() == Query.RETRACTED
                        ? Math.max(0, workload.rowCount() - 1 - workload.rowsPerTtl())
                        : 0;
        List<Event> events =
                IntStream.range(firstIndex, workload.rowCount())
                        .mapToObj(workload::getEvent)
                        .map(event -> branch.hasUniqueKeys() ? event.withUniqueKeys() : event)
                        .toList();
        RowCounts<String> table = new RowCounts<>();
        branch.query()
                .computeRows(events, workload::getPayload)
                .forEach(row -> table.addRow(VerifyingSink.formatRow(row), 1));
        return table;
    }

    private static RowCounts<String> mergePublishedTables(TaskControl control, int branchIndex) {
        RowCounts<String> table = new RowCounts<>();
        control.publishedTables.forEach((subtask, rows) -> {
            if (subtask.branchIndex() == branchIndex) {
                table.addAll(rows.counts());
            }
        });
        return table;
    }

    private static String formatRows(List<String> rows) {
        return rows.size() + ": " + rows.subList(0, Math.min(rows.size(), MAX_PRINTED_ROWS));
    }
}
