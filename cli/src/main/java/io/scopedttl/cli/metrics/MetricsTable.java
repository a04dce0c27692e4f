// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.metrics;

import io.scopedttl.cli.advice.NumberFormats;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.script.ResultPrinter;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/**
 * Prints the table at the end of a run: one row for each stateful operator of the hinted
 * statements.
 */
public final class MetricsTable {
    private static final List<String> COLUMNS =
            List.of(
                    "operator",
                    "retention",
                    "expired",
                    "live",
                    "returned late",
                    "lost retractions",
                    "idle median",
                    "idle 99%",
                    "idle max");
    private static final int MAX_COLUMN_WIDTH = 60;

    private MetricsTable() {}

    public static void printTable(List<OperatorMetrics> operators, PrintWriter out) {
        if (operators.isEmpty()) {
            return;
        }
        out.append(
                        ResultPrinter.formatTable(
                                COLUMNS,
                                operators.stream()
                                        .sorted(Comparator.comparing(OperatorMetrics::getName))
                                        .map(MetricsTable::formatRow)
                                        .toList(),
                                MAX_COLUMN_WIDTH))
                .flush();
    }

    private static List<String> formatRow(OperatorMetrics operator) {
        return List.of(
                operator.getName(),
                operator.getRetentions().stream()
                        .map(Retention::toString)
                        .collect(Collectors.joining(", ")),
                formatValue(operator.sumMetric(ExpiryMetrics.EXPIRED), Long::toString),
                formatValue(operator.sumMetric(ExpiryMetrics.LIVE), Long::toString),
                formatValue(
                        operator.sumMetric(ExpiryMetrics.RETURNED_AFTER_EXPIRY), Long::toString),
                formatValue(operator.sumMetric(ExpiryMetrics.LOST_RETRACTIONS), Long::toString),
                formatValue(operator.getIdleMillis(0.5), NumberFormats::formatDuration),
                formatValue(operator.getIdleMillis(0.99), NumberFormats::formatDuration),
                formatValue(operator.getIdleMillis(1), NumberFormats::formatDuration));
    }

    private static String formatValue(OptionalLong value, LongFunction<String> format) {
        return value.isPresent() ? format.apply(value.getAsLong()) : "-";
    }
}
