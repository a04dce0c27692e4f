// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.util.TimeUtils;

/**
 * Parses duration literals such as {@code 1h 30m} or {@code PT90M}. Invalid text causes an {@link
 * IllegalArgumentException}.
 */
public final class DurationParser {
    private static final int MAX_TEXT_LENGTH = 100;
    private static final Pattern TERM_PATTERN =
            Pattern.compile("(\\d+(?:\\.\\d+)?|\\.\\d+)\\s*(\\p{L}*)\\s*(?:,\\s+)?");
    private static final Pattern NUMBER_PATTERN = Pattern.compile("\\d+(\\.\\d+)?");
    private static final BigDecimal NANOS_PER_SECOND = BigDecimal.valueOf(1_000_000_000);

    /** Common unit names that Flink does not accept, each mapped to a duration that it does. */
    private static final Map<String, String> UNIT_ALIASES =
            Map.of(
                    "w", "7d", "wk", "7d", "wks", "7d", "week", "7d", "weeks", "7d", "hr", "1h",
                    "hrs", "1h", "mins", "1min", "msec", "1ms", "us", "1micro");

    private static final Set<String> CALENDAR_UNITS =
            Set.of("mo", "mon", "month", "months", "quarter", "y", "yr", "yrs", "year", "years");
    private static final List<String> INTERVAL_FIELDS = List.of("day", "hour", "minute", "second");

    private DurationParser() {}

    public static Duration parse(String text) {
        String trimmed = text.strip();
        checkArgument(!trimmed.isEmpty(), "the duration literal is empty");
        checkArgument(
                trimmed.length() <= MAX_TEXT_LENGTH,
                "the duration literal has "
                        + trimmed.length()
                        + " characters; the maximum is "
                        + MAX_TEXT_LENGTH);
        checkArgument(!trimmed.startsWith("-"), "a retention cannot be negative");
        return StringUtils.startsWithIgnoreCase(trimmed, "P")
                ? parseIso(trimmed)
                : parseTerms(trimmed);
    }

    /** Parses the literal {@code INTERVAL 'text' qualifier}. */
    static Duration parseInterval(String text, List<String> qualifier) {
        if (qualifier.size() == 1) {
            checkArgument(
                    NUMBER_PATTERN.matcher(text.strip()).matches(),
                    "an INTERVAL with one field needs one positive number");
            return parse(text + " " + qualifier.get(0));
        }
        int firstFieldIndex = getIntervalFieldIndex(qualifier.get(0));
        int lastFieldIndex = getIntervalFieldIndex(qualifier.get(qualifier.size() - 1));
        String[] numbers = StringUtils.split(text, " :");
        checkArgument(
                qualifier.size() == 3
                        && qualifier.get(1).equalsIgnoreCase("TO")
                        && numbers.length == lastFieldIndex - firstFieldIndex + 1
                        && firstFieldIndex < lastFieldIndex,
                "the INTERVAL's fields do not match its qualifier " + String.join(" ", qualifier));
        StringBuilder terms = new StringBuilder();
        for (int i = 0; i < numbers.length; i++) {
            checkArgument(
                    NUMBER_PATTERN.matcher(numbers[i]).matches(),
                    "an INTERVAL needs positive numbers, not " + numbers[i]);
            terms.append(numbers[i]).append(INTERVAL_FIELDS.get(firstFieldIndex + i));
        }
        return parse(terms.toString());
    }

    private static int getIntervalFieldIndex(String name) {
        int fieldIndex =
                INTERVAL_FIELDS.indexOf(StringUtils.removeEnd(name.toLowerCase(Locale.ROOT), "s"));
        checkArgument(fieldIndex >= 0, name + " is not a field of a day-time interval");
        return fieldIndex;
    }

    private static Duration parseIso(String text) {
        checkArgument(!text.contains("-"), "a retention cannot be negative");
        try {
            return Duration.parse(text);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "an ISO duration has days, hours, minutes and seconds, and no month or year",
                    e);
        }
    }

    private static Duration parseTerms(String text) {
        Matcher term = TERM_PATTERN.matcher(text);
        BigDecimal nanos = BigDecimal.ZERO;
        for (int offset = 0; offset < text.length(); offset = term.end()) {
            checkArgument(
                    term.region(offset, text.length()).lookingAt(),
                    "expected a number and a unit at offset " + offset);
            BigDecimal number = new BigDecimal(term.group(1));
            String unit = term.group(2);
            if (unit.isEmpty() && number.signum() == 0 && term.group().equals(text)) {
                return Duration.ZERO;
            }
            checkArgument(!unit.isEmpty(), "a number needs a unit (Flink would read milliseconds)");
            // After a larger unit, as in '1H 30M', M can only mean minutes.
            checkArgument(
                    offset > 0 || !unit.equals("M") || number.signum() == 0,
                    "M could be a minute or a month");
            nanos = nanos.add(number.multiply(BigDecimal.valueOf(parseUnit(unit).toNanos())));
        }
        BigDecimal[] secondsAndNanos =
                nanos.setScale(0, RoundingMode.UP).divideAndRemainder(NANOS_PER_SECOND);
        BigInteger seconds = secondsAndNanos[0].toBigInteger();
        checkArgument(seconds.bitLength() < Long.SIZE, "it overflows Flink's clock");
        return Duration.ofSeconds(seconds.longValue(), secondsAndNanos[1].longValue());
    }

    private static Duration parseUnit(String label) {
        String unit = label.toLowerCase(Locale.ROOT);
        checkArgument(!CALENDAR_UNITS.contains(unit), "a month or a year has no fixed length");
        try {
            return TimeUtils.parseDuration(UNIT_ALIASES.getOrDefault(unit, "1" + unit));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("there is no unit " + label, e);
        }
    }

    private static void checkArgument(boolean condition, String errorMessage) {
        if (!condition) {
            throw new IllegalArgumentException(errorMessage);
        }
    }
}
