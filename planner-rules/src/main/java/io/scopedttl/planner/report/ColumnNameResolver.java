// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ColumnLineage;
import io.scopedttl.planner.flink.Nodes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlPostfixOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregateBase;

/**
 * Resolves column names that the optimizer generated to the names or expressions in the user's
 * query.
 */
final class ColumnNameResolver extends ColumnLineage<String> {
    private static final Pattern GENERATED_NAME_PATTERN =
            Pattern.compile(".*\\$(f?\\d+|e)(_\\d+)?");

    /** The description of a column whose origin has no name. */
    private static final String UNKNOWN_NAME = "";

    @Override
    protected String describeColumn(RelNode rel, int column) {
        String name = rel.getRowType().getFieldNames().get(column);
        boolean isGenerated = GENERATED_NAME_PATTERN.matcher(name).matches();
        if (!isGenerated && !Character.isDigit(name.charAt(name.length() - 1))) {
            return name;
        }
        if (hasDisambiguationSuffix(rel, column, name)) {
            return StringUtils.substringBeforeLast(name, "_");
        }
        boolean isOpaque = Nodes.hasTimeBoundedState(rel) && !(rel instanceof Join);
        String originalName = isOpaque ? UNKNOWN_NAME : super.describeColumn(rel, column);
        if (isGenerated) {
            return originalName.isEmpty() ? "column " + (column + 1) : originalName;
        }
        // A join appends a numeric suffix to the second of two columns with the same name.
        return !originalName.isEmpty()
                        && name.startsWith(originalName)
                        && name.substring(originalName.length()).matches("_?\\d+")
                ? originalName
                : name;
    }

    /**
     * Returns true if an aggregate appended a suffix to {@code name} because a grouping key has the
     * same name.
     */
    private static boolean hasDisambiguationSuffix(RelNode rel, int column, String name) {
        return rel instanceof StreamPhysicalGroupAggregateBase
                && column >= ((StreamPhysicalGroupAggregateBase) rel).grouping().length
                && name.contains("_")
                && rel.getRowType()
                        .getFieldNames()
                        .contains(StringUtils.substringBeforeLast(name, "_"));
    }

    @Override
    protected String describeSourceColumn(RelNode leaf, int column) {
        return UNKNOWN_NAME;
    }

    @Override
    protected String describeComputedColumn(RelNode rel, int index) {
        return UNKNOWN_NAME;
    }

    @Override
    protected String describeAggregateCall(RelNode aggregate, AggregateCall call, int callIndex) {
        // A later aggregation phase reads accumulators instead of the arguments.
        String arguments =
                Nodes.hasKind(aggregate, OperatorKind.GROUP_AGGREGATE)
                        ? call.getArgList().stream()
                                .map(getInputColumns(aggregate)::get)
                                .collect(joining(", "))
                        : "…";
        return call.getAggregation().getName().replace("$SUM0", "SUM")
                + "("
                + StringUtils.defaultIfEmpty(arguments, "*")
                + ")";
    }

    @Override
    protected String describeExpression(RexNode rex, List<String> inputColumns) {
        if (rex instanceof RexInputRef) {
            return inputColumns.get(((RexInputRef) rex).getIndex());
        }
        if (rex instanceof RexFieldAccess) {
            return ((RexFieldAccess) rex).getField().getName();
        }
        if (!(rex instanceof RexCall)) {
            return rex instanceof RexLiteral ? describeLiteral((RexLiteral) rex) : rex.toString();
        }
        RexCall call = (RexCall) rex;
        List<String> operands =
                call.getOperands().stream()
                        .map(operand -> describeExpression(operand, inputColumns))
                        .collect(toList());
        return describeCall(call, operands);
    }

    private static String describeLiteral(RexLiteral literal) {
        Object value = literal.getValue2();
        if (literal.isNull()) {
            return "NULL";
        } else if (literal.getTypeName() == SqlTypeName.SYMBOL) {
            return String.valueOf(literal.getValue());
        } else if (SqlTypeName.DAY_INTERVAL_TYPES.contains(literal.getTypeName())) {
            TimeUnit unit = literal.getTypeName().getEndUnit();
            BigDecimal millis = Objects.requireNonNull(literal.getValueAs(BigDecimal.class));
            return "INTERVAL '"
                    + millis.divide(unit.multiplier, MathContext.DECIMAL64).toPlainString()
                    + "' "
                    + unit;
        }
        return value instanceof String
                ? "'" + value + "'"
                : literal.toString().replaceFirst(":.*", "");
    }

    /** Formats {@code call} in SQL syntax, without the conversions that the planner adds. */
    private static String describeCall(RexCall call, List<String> operands) {
        String operator = call.getOperator().getName();
        if (call.isA(SqlKind.CAST) && isVisibleCast(call)) {
            String type = call.getType().getSqlTypeName().getName().replace("VARCHAR", "STRING");
            return "CAST(" + operands.get(0) + " AS " + type + ")";
        } else if (call.isA(SqlKind.CAST)
                || call.isA(SqlKind.REINTERPRET)
                || operator.equals("PROCTIME_MATERIALIZE")) {
            return operands.get(0);
        } else if (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL)) && operands.size() == 2) {
            return operator + "(" + operands.get(0) + " TO " + operands.get(1) + ")";
        } else if (call.isA(SqlKind.EXTRACT)) {
            return "EXTRACT(" + operands.get(0) + " FROM " + operands.get(1) + ")";
        } else if (call.isA(SqlKind.CASE)) {
            StringBuilder text = new StringBuilder("CASE");
            for (int i = 0; i + 1 < operands.size(); i += 2) {
                text.append(" WHEN ")
                        .append(operands.get(i))
                        .append(" THEN ")
                        .append(operands.get(i + 1));
            }
            return text + " ELSE " + operands.get(operands.size() - 1) + " END";
        } else if (operator.equals("ITEM")) {
            return operands.get(0) + "[" + operands.get(1) + "]";
        } else if (call.getOperator() instanceof SqlPostfixOperator) {
            return operands.get(0) + " " + operator;
        } else if (call.getOperator() instanceof SqlBinaryOperator
                || operator.equals("+")
                || operator.equals("-")) {
            return describeInfixCall(call, operands);
        }
        return operator + "(" + String.join(", ", operands) + ")";
    }

    private static String describeInfixCall(RexCall call, List<String> operands) {
        List<String> terms = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            RexNode operand = call.getOperands().get(i);
            int precedence =
                    i == 0 ? call.getOperator().getLeftPrec() : call.getOperator().getRightPrec();
            boolean needsParentheses =
                    operand instanceof RexCall
                            && ((RexCall) operand).getOperator() instanceof SqlBinaryOperator
                            && ((RexCall) operand).getOperator().getLeftPrec() < precedence;
            terms.add(needsParentheses ? "(" + operands.get(i) + ")" : operands.get(i));
        }
        String operator = call.getOperator().getName();
        return terms.size() == 1
                ? operator + terms.get(0)
                : String.join(" " + operator + " ", terms);
    }

    /** Returns true if {@code cast} turns a timestamp into a date, a time of day or a string. */
    private static boolean isVisibleCast(RexCall cast) {
        SqlTypeName target = cast.getType().getSqlTypeName();
        return cast.getOperands()
                        .get(0)
                        .getType()
                        .getSqlTypeName()
                        .getName()
                        .startsWith("TIMESTAMP")
                && !target.getName().startsWith("TIMESTAMP");
    }
}
