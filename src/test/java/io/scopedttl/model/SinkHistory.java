// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.reference.RowChange;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.support.RowCounts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sink's contents after each tick of a run, as a count per row. */
record SinkHistory(List<Map<List<Object>, Integer>> rowCountsByTick) {
    private static final List<String> COLUMNS = List.of("id", "k", "v");

    static SinkHistory of(Query query, JobInput input, ExecutionTrace trace) {
        return of(query, input, trace, 0);
    }

    /**
     * Returns the history of the changes from {@code firstTick} on, without the retractions of
     * earlier rows.
     */
    static SinkHistory of(Query query, JobInput input, ExecutionTrace trace, int firstTick) {
        OperatorNode sink =
                trace.getInitialPlan().nodes().stream()
                        .filter(OperatorNode::isSink)
                        .findFirst()
                        .orElseThrow();
        Matcher primaryKeyMatcher =
                Pattern.compile("PRIMARY KEY \\((.*?)\\)").matcher(query.sink());
        int[] key =
                primaryKeyMatcher.find()
                        ? Stream.of(primaryKeyMatcher.group(1).split(", "))
                                .mapToInt(COLUMNS::indexOf)
                                .toArray()
                        : null;
        Deque<RowChange> changes = new ArrayDeque<>(RowChange.fromTrace(sink, trace));
        changes.removeIf(change -> change.tick() < firstTick);
        RowCounts<List<Object>> table = new RowCounts<>();
        List<Map<List<Object>, Integer>> tables = new ArrayList<>();
        while (firstTick + tables.size() < input.ticks().size()) {
            while (!changes.isEmpty() && changes.peek().tick() == firstTick + tables.size()) {
                RowChange change = changes.pop();
                if (key != null) {
                    List<Object> changedKey = RowChange.projectRow(change.row(), key);
                    table.counts()
                            .keySet()
                            .removeIf(row -> RowChange.projectRow(row, key).equals(changedKey));
                }
                boolean retractsEarlierRow =
                        firstTick > 0 && !table.counts().containsKey(change.row());
                if (change.isAccumulate() || (key == null && !retractsEarlierRow)) {
                    table.applyChange(change.kind(), change.row());
                }
            }
            tables.add(new HashMap<>(table.counts()));
        }
        return new SinkHistory(tables);
    }

    /** Returns the number of leading ticks at which this history equals {@code other}. */
    int getCommonPrefixLength(SinkHistory other) {
        int prefixLength = 0;
        while (prefixLength < rowCountsByTick.size()
                && rowCountsByTick
                        .get(prefixLength)
                        .equals(other.rowCountsByTick.get(prefixLength))) {
            prefixLength++;
        }
        return prefixLength;
    }
}
