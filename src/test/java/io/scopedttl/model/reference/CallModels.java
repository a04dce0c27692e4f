// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** The models of an operator's aggregate calls, for one key. */
final class CallModels {
    private static final Pattern CALL_PATTERN =
            Pattern.compile(
                    "([\\w$]+?)(_RETRACT)?\\((DISTINCT |distinct\\$\\d+ )?([^,)]*)[^)]*\\)(?: FILTER (\\S+))? AS .*");
    private static final Pattern ELEMENT_PATTERN = Pattern.compile("-?\\d+|null");
    private static final Pattern JSON_KEY_PATTERN = Pattern.compile("\\d+(?=\":)");

    /** A call with its input columns. A negative index means that there is no such column. */
    private record BoundCall(String name, CallModel call, int argumentIndex, int filterIndex) {
        boolean matchesFilter(List<Object> row) {
            return filterIndex < 0 || Boolean.TRUE.equals(row.get(filterIndex));
        }

        Object getArgument(List<Object> row) {
            return argumentIndex < 0 ? Boolean.TRUE : row.get(argumentIndex);
        }
    }

    private final List<BoundCall> calls = new ArrayList<>();

    /**
     * Parses the first {@code resultCount} calls only, because a local aggregate also lists
     * auxiliary calls.
     */
    CallModels(OperatorDescription aggregate, int resultCount, ExpiryTimeline timeline) {
        // Calls share their distinct values, so one call may retain values for another.
        boolean valuesMustExpire =
                !aggregate.node().description().matches(".*(AGG\\w*\\((?i:distinct)|FILTER).*");
        for (String item : aggregate.getAttributeList("select")) {
            Matcher matcher = CALL_PATTERN.matcher(item);
            if (matcher.matches() && calls.size() < resultCount) {
                String name = matcher.group(1);
                boolean distinct = matcher.group(3) != null;
                boolean retracts = matcher.group(2) != null;
                String argument = matcher.group(4);
                int argumentIndex = argument.equals("*") ? -1 : aggregate.getColumnIndex(argument);
                CallModel call;
                if (argumentIndex >= 0
                        && aggregate
                                .node()
                                .getInput(0)
                                .rowType()
                                .getTypeAt(argumentIndex)
                                .is(LogicalTypeRoot.DOUBLE)) {
                    call = new FloatingPointSumModel();
                } else if (distinct && !name.endsWith("AGG")) {
                    call = new DistinctSumModel(name.equals("COUNT"), valuesMustExpire, timeline);
                } else {
                    call = createCallModel(name, distinct, retracts, timeline);
                }
                String filter = matcher.group(5);
                int filterIndex = filter == null ? -1 : aggregate.getColumnIndex(filter);
                String label = name + (distinct ? " DISTINCT" : "");
                calls.add(new BoundCall(label, call, argumentIndex, filterIndex));
            }
        }
    }

    void applyChange(RowChange change, int tick) {
        for (BoundCall boundCall : calls) {
            if (boundCall.matchesFilter(change.row()) && change.isAccumulate()) {
                boundCall.call.addValue(boundCall.getArgument(change.row()), tick);
            } else if (boundCall.matchesFilter(change.row())) {
                boundCall.call.retractValue(boundCall.getArgument(change.row()), tick);
            }
        }
    }

    void refreshValues(List<Object> row, int tick) {
        for (BoundCall boundCall : calls) {
            if (boundCall.matchesFilter(row)) {
                boundCall.call.refreshValue(boundCall.getArgument(row), tick);
            }
        }
    }

    /** Checks the results, which are the last columns of {@code row}. */
    void checkResults(List<Object> row, int tick) throws OutputMismatchException {
        for (int i = 0; i < calls.size(); i++) {
            BoundCall boundCall = calls.get(i);
            Object result = row.get(row.size() - calls.size() + i);
            if (!boundCall.call.acceptResult(result, tick)) {
                throw new OutputMismatchException(
                        "incorrect " + boundCall.name, boundCall.name + " is not " + result);
            }
        }
    }

    /**
     * Checks that no count in {@code row} is negative, and that each minimum and maximum is in
     * {@code inputRows}.
     */
    void checkBounds(List<Object> row, Set<List<Object>> inputRows) throws OutputMismatchException {
        for (int i = 0; i < calls.size(); i++) {
            BoundCall boundCall = calls.get(i);
            Object result = row.get(row.size() - calls.size() + i);
            if (boundCall.name.startsWith("COUNT") && (Long) result < 0) {
                throw new OutputMismatchException("negative count", "actual " + row);
            }
            if (boundCall.call instanceof MinMaxModel extremum
                    && extremum.supportsRetraction
                    && result != null
                    && inputRows.stream().map(boundCall::getArgument).noneMatch(result::equals)) {
                throw new OutputMismatchException(
                        "retracted value in " + boundCall.name, "actual " + row);
            }
        }
    }

    private static CallModel createCallModel(
            String name, boolean distinct, boolean retracts, ExpiryTimeline timeline) {
        Comparator<Long> order =
                name.equals("MAX") ? Comparator.naturalOrder() : Comparator.reverseOrder();
        return switch (name.replaceAll("(?<=JSON_OBJECTAGG).*", "")) {
            case "COUNT" -> createExactModel(values -> (long) values.size());
            case "$SUM0" -> createExactModel(CallModels::sumValues);
            case "SUM" -> createExactModel(values -> values.isEmpty() ? null : sumValues(values));
            case "AVG" ->
                    createExactModel(
                            values -> values.isEmpty() ? null : sumValues(values) / values.size());
            case "MAX", "MIN" -> new MinMaxModel(order, retracts, timeline);
            case "FIRST_VALUE", "LAST_VALUE" ->
                    new FirstLastValueModel(name.startsWith("FIRST"), timeline);
            case "ARRAY_AGG" ->
                    new ExactCallModel(
                            true,
                            (values, result) ->
                                    containsExactlyValues(
                                            result, ELEMENT_PATTERN, values, distinct));
            case "LISTAGG", "COLLECT", "IN_LIST_VIEW", "IN_MAP_VIEW" ->
                    new ExactCallModel(
                            false,
                            (values, result) ->
                                    containsExactlyValues(
                                            result, ELEMENT_PATTERN, values, distinct));
            case "JSON_OBJECTAGG" ->
                    new ExactCallModel(
                            false,
                            (values, result) ->
                                    containsExactlyValues(result, JSON_KEY_PATTERN, values, false));
            case "LAG" ->
                    new ExactCallModel(
                            true,
                            (values, result) ->
                                    Objects.equals(
                                            result,
                                            values.size() < 2
                                                    ? null
                                                    : values.get(values.size() - 2)));
            case "IN_PLACE" ->
                    new ExactCallModel(
                            false,
                            (values, result) -> sumValues((List<?>) result) == values.size());
            default -> throw new IllegalStateException("No reference for " + name);
        };
    }

    private static CallModel createExactModel(Function<List<Object>, Object> function) {
        return new ExactCallModel(
                false, (values, result) -> Objects.equals(function.apply(values), result));
    }

    private static long sumValues(List<?> values) {
        return values.stream().mapToLong(value -> (Long) value).sum();
    }

    /**
     * Returns true if {@code result} lists exactly {@code values}, in any order. The comparison
     * with stock Flink checks the order.
     */
    private static boolean containsExactlyValues(
            Object result, Pattern element, List<Object> values, boolean distinct) {
        Stream<String> expected = values.stream().map(String::valueOf).sorted();
        return element.matcher(result == null ? "" : result.toString())
                .results()
                .map(MatchResult::group)
                .sorted()
                .toList()
                .equals((distinct ? expected.distinct() : expected).toList());
    }

    /** Models a call whose state must not expire before its key does. */
    private static final class ExactCallModel implements CallModel {
        private final List<Object> values = new ArrayList<>();
        private final boolean acceptsNulls;
        private final BiPredicate<List<Object>, Object> resultPredicate;

        ExactCallModel(boolean acceptsNulls, BiPredicate<List<Object>, Object> resultPredicate) {
            this.acceptsNulls = acceptsNulls;
            this.resultPredicate = resultPredicate;
        }

        @Override
        public void addValue(Object value, int tick) {
            if (value != null || acceptsNulls) {
                values.add(value);
            }
        }

        @Override
        public void retractValue(Object value, int tick) {
            values.remove(value);
        }

        @Override
        public boolean acceptResult(Object result, int tick) {
            return resultPredicate.test(values, result);
        }
    }
}
