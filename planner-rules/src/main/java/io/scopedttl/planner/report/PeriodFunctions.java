// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import io.scopedttl.planner.analysis.TimeExpressions;
import io.scopedttl.planner.analysis.TimeExpressions.TimeKind;
import io.scopedttl.report.TimeColumn;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Determines the length of the period to which a function truncates a time. */
final class PeriodFunctions {
    /** The pattern of a timestamp that is cast to a string. */
    private static final String DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss.SSS";

    private static final int DECIMAL_BASE = 10;

    /**
     * A calendar field, from the coarsest to the finest. A month and a year have their longest
     * length.
     */
    private enum CalendarField {
        YEAR("yYu", Duration.ofDays(366), null),
        QUARTER("Qq", Duration.ofDays(92), YEAR),
        MONTH("ML", Duration.ofDays(31), YEAR),
        WEEK("w", Duration.ofDays(7), YEAR),
        DOY("D", Duration.ofDays(1), YEAR),
        DAY("d", Duration.ofDays(1), MONTH),
        DOW("Ee", Duration.ofDays(1), WEEK),
        HOUR("Hk", Duration.ofHours(1), DAY),
        MINUTE("m", Duration.ofMinutes(1), HOUR),
        SECOND("s", Duration.ofSeconds(1), MINUTE),
        MILLISECOND("S", Duration.ofMillis(1), SECOND);

        final String patternLetters;
        final Duration length;

        /** The time after which a value recurs, or null if none does. */
        final @Nullable Duration cycle;

        CalendarField(String patternLetters, Duration length, @Nullable CalendarField parent) {
            this.patternLetters = patternLetters;
            this.length = length;
            this.cycle = parent == null ? null : parent.length;
        }
    }

    private PeriodFunctions() {}

    /**
     * Returns the result of {@code call}, whose only variable operand is {@code operand} with
     * {@code time}.
     */
    static TimeColumn applyCall(RexCall call, RexNode operand, TimeColumn time) {
        TimeKind kind = TimeExpressions.classifyCall(call, TimeKind.ROW_TIME);
        if (kind == TimeKind.ROW_TIME) {
            return call.isA(SqlKind.CAST)
                    ? applyCast(call, operand, time)
                    : time.addShift(getShift(call));
        }
        List<RexNode> operands = call.getOperands();
        Optional<TimeColumn> result = Optional.empty();
        switch (call.getOperator().getName().toUpperCase(Locale.ROOT)) {
            case "EXTRACT":
                result =
                        findField(operands.get(0))
                                .map(field -> time.withPeriod(field.length, field.cycle));
                break;
            case "FLOOR":
            case "CEIL":
                result =
                        findField(operands.get(operands.size() - 1))
                                .map(field -> time.withPeriod(field.length, null));
                break;
            case "DATE_FORMAT":
            case "FROM_UNIXTIME":
                result =
                        findPattern(call)
                                .flatMap(pattern -> applyPattern(pattern, pattern.length(), time));
                break;
            case "LEFT":
            case "SUBSTR":
            case "SUBSTRING":
                RexNode length = operands.get(operands.size() - 1);
                if (kind == TimeKind.PERIOD
                        && length instanceof RexLiteral
                        && !((RexLiteral) length).isNull()) {
                    result =
                            findPattern(operand)
                                    .flatMap(pattern ->
                                            applyPattern(
                                                    pattern, RexLiteral.intValue(length), time));
                }
                break;
            default:
                // The other functions that have a period yield a date.
                if (kind == TimeKind.PERIOD) {
                    result = Optional.of(time.withPeriod(CalendarField.DAY.length, null));
                }
        }
        return result.orElseGet(() -> toUnknownPart(time));
    }

    /** A cast to a string type with a maximum length keeps only a prefix of a formatted time. */
    private static TimeColumn applyCast(RexCall cast, RexNode operand, TimeColumn time) {
        if (!SqlTypeName.CHAR_TYPES.contains(cast.getType().getSqlTypeName())) {
            return time;
        }
        int maxLength = cast.getType().getPrecision();
        return findPattern(cast)
                .or(() -> findPattern(operand))
                .filter(pattern -> maxLength > 0 && maxLength < pattern.length())
                .map(pattern ->
                        applyPattern(pattern, maxLength, time).orElseGet(() -> toUnknownPart(time)))
                .orElse(time);
    }

    /** Returns the interval that {@code call} adds to a time; negative if it subtracts one. */
    private static Duration getShift(RexCall call) {
        Duration shift = Duration.ZERO;
        for (RexNode operand : call.getOperands()) {
            shift = shift.plus(getInterval(operand));
        }
        return call.getOperator().getName().equals("-") ? shift.negated() : shift;
    }

    /** Returns the value of an interval literal, and zero for any other {@code expression}. */
    private static Duration getInterval(RexNode expression) {
        SqlTypeName type = expression.getType().getSqlTypeName();
        if (!(expression instanceof RexLiteral) || !SqlTypeName.INTERVAL_TYPES.contains(type)) {
            return Duration.ZERO;
        }
        Long count = ((RexLiteral) expression).getValueAs(Long.class);
        CalendarField unit =
                SqlTypeName.YEAR_INTERVAL_TYPES.contains(type)
                        ? CalendarField.MONTH
                        : CalendarField.MILLISECOND;
        return count == null ? Duration.ZERO : unit.length.multipliedBy(count);
    }

    /** Returns the result of an unknown function of {@code time}, whose values can recur. */
    static TimeColumn toUnknownPart(TimeColumn time) {
        return time.isDerivedFromTime()
                ? time.withPeriod(Duration.ZERO, Duration.ZERO)
                : TimeColumn.UNRELATED;
    }

    private static Optional<CalendarField> findField(RexNode unit) {
        String name =
                unit instanceof RexLiteral ? String.valueOf(((RexLiteral) unit).getValue()) : "";
        return Arrays.stream(CalendarField.values())
                .filter(field -> field.name().equals(name))
                .findFirst();
    }

    /** Returns the pattern of {@code text} if that is a formatted time. */
    private static Optional<String> findPattern(RexNode text) {
        if (!(text instanceof RexCall)) {
            return Optional.empty();
        }
        List<RexNode> operands = ((RexCall) text).getOperands();
        if (text.isA(SqlKind.CAST)
                && SqlTypeName.DATETIME_TYPES.contains(
                        operands.get(0).getType().getSqlTypeName())) {
            return Optional.of(DEFAULT_PATTERN);
        }
        return StringUtils.equalsAnyIgnoreCase(
                                ((RexCall) text).getOperator().getName(),
                                "DATE_FORMAT",
                                "FROM_UNIXTIME")
                        && operands.size() == 2
                        && operands.get(1) instanceof RexLiteral
                ? Optional.ofNullable(((RexLiteral) operands.get(1)).getValueAs(String.class))
                        .map(pattern -> pattern.replaceAll("'[^']*'", " "))
                : Optional.empty();
    }

    /**
     * Returns {@code time} formatted with {@code pattern}, and cut to {@code maxLength} characters.
     */
    private static Optional<TimeColumn> applyPattern(
            String pattern, int maxLength, TimeColumn time) {
        String prefix = StringUtils.left(pattern, maxLength);
        CalendarField coarsest = null;
        Duration length = Duration.ZERO;
        for (CalendarField field : CalendarField.values()) {
            if (!StringUtils.containsAny(prefix, field.patternLetters)) {
                continue;
            }
            if (coarsest == null) {
                coarsest = field;
            } else if (field.cycle != null && length.compareTo(field.cycle) > 0) {
                // A field is missing in between, so the finer ones recur within the period.
                break;
            }
            length = field.length;
        }
        if (coarsest == null) {
            return Optional.empty();
        }
        // Each digit that is cut off the last field makes the period ten times as long.
        char lastLetter = prefix.charAt(prefix.length() - 1);
        for (int i = prefix.length();
                i < pattern.length() && pattern.charAt(i) == lastLetter;
                i++) {
            length = length.multipliedBy(DECIMAL_BASE);
        }
        return Optional.of(time.withPeriod(length, coarsest.cycle));
    }
}
