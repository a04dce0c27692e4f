// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.time.DurationFormatUtils;

/** Formats measured values, rounded to their significant digits. */
public final class NumberFormats {
    private static final MathContext SIGNIFICANT_DIGITS = new MathContext(2);
    private static final int THOUSAND = 1000;
    private static final List<String> SIZE_UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB");

    private NumberFormats() {}

    public static String formatPercent(double ratio) {
        return new BigDecimal(100 * ratio, SIGNIFICANT_DIGITS).stripTrailingZeros().toPlainString()
                + "%";
    }

    public static String formatCount(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    public static String formatBytes(long bytes) {
        int unitIndex = 0;
        double value = (double) bytes;
        for (; Math.round(value) >= THOUSAND && unitIndex < SIZE_UNITS.size() - 1; unitIndex++) {
            value /= THOUSAND;
        }
        return String.format(
                Locale.ROOT,
                unitIndex > 0 && value < 10 ? "%.1f %s" : "%.0f %s",
                value,
                SIZE_UNITS.get(unitIndex));
    }

    /** Formats {@code millis} using its two largest time units. */
    public static String formatDuration(long millis) {
        if (millis < THOUSAND) {
            return millis + "ms";
        }
        return Stream.of(
                        DurationFormatUtils.formatDuration(millis, "d'd 'H'h 'm'min 's's'")
                                .split(" "))
                .dropWhile(component -> component.startsWith("0"))
                .limit(2)
                .filter(component -> !component.startsWith("0"))
                .collect(joining(" "));
    }
}
