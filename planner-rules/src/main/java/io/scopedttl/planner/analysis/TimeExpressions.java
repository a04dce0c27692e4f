// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;

/** Determines whether an expression yields the event time of its row, or a period of that time. */
public final class TimeExpressions {
    /** What a value says about the event time of its row. */
    public enum TimeKind {
        /** Nothing, or only a part that recurs, such as the hour of the day. */
        NONE,
        /** The time itself, possibly converted or shifted by a constant. */
        ROW_TIME,
        /** An interval that contains the time, such as its day. */
        PERIOD
    }

    /** Functions that shift or convert their only non-literal operand. */
    private static final Set<String> PRESERVING_FUNCTIONS =
            Set.of("+", "-", "||", "CONCAT", "CONVERT_TZ", "REPLACE", "TO_TIMESTAMP");

    private TimeExpressions() {}

    /** Classifies {@code expression}. {@code inputKinds} maps an input column to its kind. */
    public static TimeKind classifyExpression(
            RexNode expression, IntFunction<TimeKind> inputKinds) {
        if (expression instanceof RexInputRef) {
            return inputKinds.apply(((RexInputRef) expression).getIndex());
        }
        if (isComputedRowTime(expression)) {
            return TimeKind.ROW_TIME;
        }
        RexNode operand = findVariableOperand(expression).orElse(null);
        TimeKind operandKind =
                operand == null ? TimeKind.NONE : classifyExpression(operand, inputKinds);
        return operandKind == TimeKind.NONE
                ? operandKind
                : classifyCall((RexCall) expression, operandKind);
    }

    /**
     * Returns the input column of an {@code expression} that has a time kind, or empty if it
     * computes the row time.
     */
    public static Optional<Integer> findInputColumn(RexNode expression) {
        if (expression instanceof RexInputRef) {
            return Optional.of(((RexInputRef) expression).getIndex());
        }
        return isComputedRowTime(expression)
                ? Optional.empty()
                : findVariableOperand(expression).flatMap(TimeExpressions::findInputColumn);
    }

    /** Flink marks a computed time attribute in this way if the source generates the watermarks. */
    public static boolean isComputedRowTime(RexNode expression) {
        return expression.isA(SqlKind.REINTERPRET)
                && FlinkTypeFactory.isRowtimeIndicatorType(expression.getType());
    }

    /** Returns the operand of a call that is not constant; empty unless there is exactly one. */
    public static Optional<RexNode> findVariableOperand(RexNode expression) {
        if (!(expression instanceof RexCall)) {
            return Optional.empty();
        }
        List<RexNode> operands =
                ((RexCall) expression)
                        .getOperands().stream()
                                .filter(operand -> !RexUtil.isConstant(operand))
                                .collect(toList());
        return operands.size() == 1 ? Optional.of(operands.get(0)) : Optional.empty();
    }

    /** Classifies {@code call}, whose only variable operand has {@code operandKind}. */
    public static TimeKind classifyCall(RexCall call, TimeKind operandKind) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<RexNode> operands = call.getOperands();
        switch (name) {
            case "CAST":
                return classifyCast(call.getType().getSqlTypeName(), operandKind);
            case "FLOOR":
            case "CEIL":
            case "LEFT":
            case "TO_DATE":
                return TimeKind.PERIOD;
            case "DATE_FORMAT":
                return toPeriodIf(hasYearPattern(operands.get(1)));
            case "EXTRACT":
                return toPeriodIf(((RexLiteral) operands.get(0)).getValue() == TimeUnitRange.YEAR);
            case "SUBSTR":
            case "SUBSTRING":
                return toPeriodIf(operands.size() == 3 && isFirstPosition(operands.get(1)));
            default:
                return PRESERVING_FUNCTIONS.contains(name) ? operandKind : TimeKind.NONE;
        }
    }

    private static TimeKind classifyCast(SqlTypeName targetType, TimeKind operandKind) {
        switch (targetType) {
            case DATE:
                return TimeKind.PERIOD;
            case TIME:
            case BOOLEAN:
                return TimeKind.NONE;
            default:
                return operandKind;
        }
    }

    /** Flink treats position 0 as 1, and counts a negative position from the end. */
    private static boolean isFirstPosition(RexNode position) {
        return position instanceof RexLiteral
                && Set.of(0, 1).contains(RexLiteral.intValue(position));
    }

    private static boolean hasYearPattern(RexNode pattern) {
        if (!(pattern instanceof RexLiteral)) {
            return false;
        }
        String text = StringUtils.defaultString(((RexLiteral) pattern).getValueAs(String.class));
        return StringUtils.containsAny(text.replaceAll("'[^']*'", ""), "yYu");
    }

    private static TimeKind toPeriodIf(boolean isPeriod) {
        return isPeriod ? TimeKind.PERIOD : TimeKind.NONE;
    }
}
