// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Operator;
import io.scopedttl.report.TimeColumn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The period of time to which an operator's key confines its rows, such as a day. */
final class KeyPeriod {
    final Duration length;

    /** False if the rows of a key may span less than {@link #length}. */
    final boolean isExact;

    /** {@code NONE} if the time is not known to be that of the row. It then bounds nothing. */
    final TimeColumn.Clock clock;

    private KeyPeriod(Duration length, boolean isExact, TimeColumn.Clock clock) {
        this.length = length;
        this.isExact = isExact;
        this.clock = clock;
    }

    /**
     * Returns the period in the key of {@code operator}; empty if its values can recur at any time.
     */
    static Optional<KeyPeriod> findPeriod(Pipeline pipeline, Operator operator) {
        List<TimeColumn> columns =
                pipeline.getJob(operator).getDataFlow().getKeyColumns(operator).stream()
                        .map(column -> resolveColumn(pipeline, operator, column))
                        .filter(TimeColumn::isDerivedFromTime)
                        .collect(toList());
        List<TimeColumn> rowTimes =
                columns.stream()
                        .filter(column -> column.getClock() != TimeColumn.Clock.NONE)
                        .collect(toList());
        return findShortestPeriod(rowTimes)
                .or(() ->
                        findShortestPeriod(columns)
                                .map(period ->
                                        new KeyPeriod(
                                                period.length,
                                                period.isExact,
                                                TimeColumn.Clock.NONE)));
    }

    private static Optional<KeyPeriod> findShortestPeriod(List<TimeColumn> columns) {
        return columns.stream()
                .filter(column -> column.getCycle() == null)
                .min(Comparator.comparing(TimeColumn::getPeriod))
                .filter(column -> !column.getPeriod().isZero())
                .map(column -> narrowPeriod(column, columns));
    }

    /** Narrows the period of {@code base} by recurring {@code columns}, as an hour does a date. */
    private static KeyPeriod narrowPeriod(TimeColumn base, List<TimeColumn> columns) {
        Duration length = base.getPeriod();
        boolean isExact = !base.isWindowResult();
        List<TimeColumn> longestFirst = new ArrayList<>(columns);
        longestFirst.sort(Comparator.comparing(TimeColumn::getPeriod).reversed());
        for (TimeColumn column : longestFirst) {
            Duration cycle = column.getCycle();
            if (cycle != null && column.getPeriod().compareTo(length) < 0) {
                if (length.compareTo(cycle) <= 0) {
                    length = column.getPeriod();
                    isExact &= !column.isWindowResult();
                } else {
                    isExact = false;
                }
            }
        }
        return new KeyPeriod(length, isExact, base.getClock());
    }

    /**
     * Returns {@code column} of {@code operator}, traced through the jobs that write its source.
     */
    private static TimeColumn resolveColumn(
            Pipeline pipeline, Operator operator, TimeColumn column) {
        String name = column.getSourceColumn();
        if (name == null) {
            return column;
        }
        Operator source = pipeline.getJob(operator).getOperators().get(column.getSourceId());
        return Pipeline.reduceAll(
                        pipeline.getWriters(source),
                        writer ->
                                pipeline.findTable(writer)
                                        .map(table ->
                                                resolveColumn(
                                                        pipeline,
                                                        writer,
                                                        table.getWrittenColumn(name))),
                        TimeColumn::mergeColumn)
                .filter(TimeColumn::isDerivedFromTime)
                .map(written ->
                        written.getClock() == TimeColumn.Clock.NONE
                                ? written.withClock(column.getClock())
                                : written)
                .map(written -> written.withPeriod(column.getPeriod(), column.getCycle()))
                .orElse(column);
    }
}
