// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Assigns a grid cell to each operator, with sources at the top and sinks at the bottom. */
final class JobLayout {
    // The approximate grid size that a pane shows at 100% zoom.
    private static final double PANE_COLUMNS = 3;
    private static final double PANE_ROWS = 6.5;

    /** A layout that fits the pane at this scale or larger is not wrapped. */
    private static final double MIN_READABLE_SCALE = 0.5;

    /**
     * Among the layouts with at least this fraction of the best scale, the one with the fewest
     * non-adjacent edges is selected.
     */
    private static final double MIN_RELATIVE_SCALE = 0.85;

    private final int[] rows;
    private final int[] columns;

    private JobLayout(int[] rows, int[] columns) {
        this.rows = rows;
        this.columns = columns;
    }

    static JobLayout of(Job job) {
        int[] rows = computeRows(job);
        JobLayout unwrapped = new JobLayout(rows, computeColumns(job, rows));
        return unwrapped.computeScale() >= MIN_READABLE_SCALE
                ? unwrapped
                : unwrapped.wrapLayout(job);
    }

    int getRow(Operator operator) {
        return rows[operator.getId()];
    }

    int getColumn(Operator operator) {
        return columns[operator.getId()];
    }

    /** Returns the length of the longest path from a source to each operator. */
    private static int[] computeDepths(Job job) {
        int[] depths = new int[job.getOperators().size()];
        for (Operator operator : job.getOperators()) {
            depths[operator.getId()] =
                    operator.getInputIds().stream()
                            .mapToInt(input -> depths[input] + 1)
                            .max()
                            .orElse(0);
        }
        return depths;
    }

    /**
     * Assigns each operator to the row directly above its first consumer, which keeps the edges
     * short.
     */
    private static int[] computeRows(Job job) {
        int[] rows = computeDepths(job);
        Map<Integer, Integer> firstConsumerRows = new TreeMap<>();
        for (int id = rows.length - 1; id >= 0; id--) {
            int row = firstConsumerRows.getOrDefault(id, rows[id] + 1) - 1;
            rows[id] = row;
            job.getOperators()
                    .get(id)
                    .getInputIds()
                    .forEach(input -> firstConsumerRows.merge(input, row, Math::min));
        }
        return rows;
    }

    /**
     * Assigns columns from each sink upwards. The deepest input has the same column as its
     * consumer, so that chains stay vertical.
     */
    private static int[] computeColumns(Job job, int[] rows) {
        int[] depths = computeDepths(job);
        int[] columns = new int[rows.length];
        int[] nextFreeColumns = new int[rows.length];
        boolean[] visited = new boolean[rows.length];
        boolean[] hasConsumer = new boolean[rows.length];
        job.getOperators()
                .forEach(consumer ->
                        consumer.getInputIds().forEach(input -> hasConsumer[input] = true));
        for (int sink : IntStream.range(0, rows.length).filter(id -> !hasConsumer[id]).toArray()) {
            Arrays.fill(nextFreeColumns, Arrays.stream(nextFreeColumns).max().orElse(0));
            Deque<Integer> pending = new ArrayDeque<>(List.of(sink));
            while (!pending.isEmpty()) {
                int id = pending.pop();
                if (visited[id]) {
                    continue;
                }
                visited[id] = true;
                columns[id] = Math.max(columns[id], nextFreeColumns[rows[id]]);
                nextFreeColumns[rows[id]] = columns[id] + 1;
                List<Integer> inputs = job.getOperators().get(id).getInputIds();
                int deepest =
                        inputs.stream()
                                .max(Comparator.comparingInt(input -> depths[input]))
                                .map(inputs::indexOf)
                                .orElse(0);
                for (int i = inputs.size() - 1; i >= 0; i--) {
                    if (!visited[inputs.get(i)]) {
                        columns[inputs.get(i)] = columns[id] + Math.min(i - deepest, 0);
                        pending.push(inputs.get(i));
                    }
                }
            }
        }
        return columns;
    }

    /**
     * Wraps a deep or wide layout into bands, because it would be unreadable if scaled to fit the
     * pane.
     */
    private JobLayout wrapLayout(Job job) {
        List<JobLayout> candidates = new ArrayList<>(List.of(this));
        for (int length = (int) PANE_ROWS; length < computeExtent(rows); length++) {
            candidates.add(wrapRows(length));
        }
        for (int length = (int) PANE_COLUMNS; length < computeExtent(columns); length++) {
            candidates.add(transposeGrid().wrapRows(length).transposeGrid());
        }
        double bestScale =
                candidates.stream().mapToDouble(JobLayout::computeScale).max().orElseThrow();
        return candidates.stream()
                .filter(candidate -> candidate.computeScale() >= bestScale * MIN_RELATIVE_SCALE)
                .min(
                        Comparator.comparingLong((JobLayout candidate) ->
                                        candidate.countNonAdjacentEdges(job))
                                .thenComparingDouble(candidate -> -candidate.computeScale()))
                .orElseThrow();
    }

    /**
     * Splits the layout into adjacent bands of {@code length} rows, and removes each band's empty
     * columns.
     */
    private JobLayout wrapRows(int length) {
        int width = computeExtent(columns);
        int[] wrappedColumns = new int[rows.length];
        Arrays.setAll(wrappedColumns, id -> rows[id] / length * width + columns[id]);
        int[] usedColumns = Arrays.stream(wrappedColumns).distinct().sorted().toArray();
        return new JobLayout(
                Arrays.stream(rows).map(row -> row % length).toArray(),
                Arrays.stream(wrappedColumns)
                        .map(column -> Arrays.binarySearch(usedColumns, column))
                        .toArray());
    }

    private JobLayout transposeGrid() {
        return new JobLayout(columns, rows);
    }

    /** Returns the number of edges that do not end in the next row. */
    private long countNonAdjacentEdges(Job job) {
        return job.getOperators().stream()
                .flatMap(to ->
                        to.getInputIds().stream().filter(from -> rows[from] + 1 != getRow(to)))
                .count();
    }

    private double computeScale() {
        return Math.min(PANE_COLUMNS / computeExtent(columns), PANE_ROWS / computeExtent(rows));
    }

    private static int computeExtent(int[] indexes) {
        return Arrays.stream(indexes).max().orElse(0) + 1;
    }
}
