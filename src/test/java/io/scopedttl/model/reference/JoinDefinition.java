// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.model.run.PrivateFields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * The type and inputs of a join. A join with more than two inputs is an inner join.
 *
 * @param type the join type as printed by EXPLAIN
 * @param condition tests whether a left and a right row with equal keys match, or null for a
 *     multi-join
 */
record JoinDefinition(
        String type,
        List<JoinInput> inputs,
        BiPredicate<List<Object>, List<Object>> condition,
        boolean batched) {
    /**
     * One input of a join. {@code uniqueKey} is null if the input has none, and {@code isInexact}
     * is true if a retraction can then differ from its row.
     */
    record JoinInput(
            int[] key,
            int[] uniqueKey,
            int fieldCount,
            ExpiryTimeline timeline,
            boolean isInexact) {
        boolean mustBeExpired(int sinceTick, int tick) {
            return !timeline.isWaitingForOtherInput(tick)
                    && timeline.mustBeExpired(sinceTick, tick);
        }

        List<Object> getRowIdentity(List<Object> row) {
            return uniqueKey == null ? row : RowChange.projectRow(row, uniqueKey);
        }
    }

    static JoinDefinition of(
            OperatorDescription join, IntFunction<ExpiryTimeline> timelines, boolean batched) {
        List<JoinInput> inputs = new ArrayList<>();
        boolean isMultiJoin = join.node().getName().equals("MultiJoin");
        List<?> specs =
                isMultiJoin
                        ? (List<?>) join.readOperatorField("inputSideSpecs")
                        : List.of(
                                join.readOperatorField("leftInputSideSpec"),
                                join.readOperatorField("rightInputSideSpec"));
        for (int inputIndex = 0; inputIndex < specs.size(); inputIndex++) {
            Object uniqueKeySelector =
                    PrivateFields.readField(specs.get(inputIndex), "uniqueKeySelector");
            inputs.add(
                    new JoinInput(
                            join.getStateKeyColumns(inputIndex),
                            uniqueKeySelector == null
                                    ? null
                                    : join.findKeyColumns(uniqueKeySelector, inputIndex),
                            join.node().getInput(inputIndex).rowType().getFieldCount(),
                            timelines.apply(inputIndex),
                            uniqueKeySelector == null
                                    && hasInexactRetractions(join.node().getInput(inputIndex))));
        }
        return new JoinDefinition(
                join.getAttribute("joinType"),
                inputs,
                isMultiJoin ? null : createCondition(join, inputs.get(0).key),
                batched && !isMultiJoin);
    }

    /** Evaluates the condition that Flink has generated for the plan without hints. */
    private static BiPredicate<List<Object>, List<Object>> createCondition(
            OperatorDescription join, int[] leftKey) {
        JoinCondition condition =
                ((GeneratedJoinCondition) join.readOperatorField("generatedJoinCondition"))
                        .newInstance(JoinDefinition.class.getClassLoader());
        boolean[] rejectsNull = (boolean[]) join.readOperatorField("filterNullKeys");
        return (left, right) ->
                IntStream.range(0, leftKey.length)
                                .noneMatch(i -> rejectsNull[i] && left.get(leftKey[i]) == null)
                        && condition.apply(
                                toInternalRow(left, join.node().getInput(0).rowType()),
                                toInternalRow(right, join.node().getInput(1).rowType()));
    }

    /** The model holds each integer as a Long. */
    private static GenericRowData toInternalRow(List<Object> values, RowType type) {
        GenericRowData row = GenericRowData.of(values.toArray());
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) instanceof Long number
                    && type.getTypeAt(i).is(LogicalTypeRoot.INTEGER)) {
                row.setField(i, number.intValue());
            }
        }
        return row;
    }

    /**
     * Returns true if {@code node} or an operator before it can compute a retraction that differs
     * from its row.
     */
    private static boolean hasInexactRetractions(OperatorNode node) {
        return node.getName().equals("LookupJoin") && !node.isKeyed()
                || node.description().contains("RAND_INTEGER")
                || node.inputs().stream().anyMatch(JoinDefinition::hasInexactRetractions);
    }

    boolean emitsJoinedRows() {
        return !type.equals("LeftSemiJoin") && !type.equals("LeftAntiJoin");
    }

    /**
     * Returns true if the output depends on whether each row of input {@code inputIndex} has a
     * match.
     */
    boolean tracksMatchCount(int inputIndex) {
        return type.startsWith("Full") || type.startsWith(inputIndex == 0 ? "Left" : "Right");
    }

    /**
     * Returns the null-padded, semi-join or anti-join output for {@code row}, or null if there is
     * none.
     */
    List<Object> createUnjoinedRow(int inputIndex, List<Object> row, boolean matched) {
        if (!tracksMatchCount(inputIndex) || matched != type.equals("LeftSemiJoin")) {
            return null;
        }
        List<Object> padding =
                Collections.nCopies(
                        emitsJoinedRows() ? inputs.get(1 - inputIndex).fieldCount : 0, null);
        return inputIndex == 0 ? concatRows(row, padding) : concatRows(padding, row);
    }

    static List<Object> concatRows(List<Object> left, List<Object> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }

    List<Object> getJoinKey(RowChange change) {
        List<Object> row = change.row();
        List<Object> key =
                RowChange.projectRow(row, inputs.get(Math.max(0, change.inputIndex())).key);
        return change.isOutput() && emitsJoinedRows() && key.stream().allMatch(Objects::isNull)
                ? RowChange.projectRow(
                        row.subList(inputs.get(0).fieldCount, row.size()), inputs.get(1).key)
                : key;
    }

    /**
     * Returns true if {@code row} of input {@code inputIndex} matches {@code otherRow}, which has
     * the same key in another input.
     */
    boolean isMatch(int inputIndex, List<Object> row, List<Object> otherRow) {
        if (condition == null) {
            return RowChange.projectRow(row, inputs.get(inputIndex).key).stream()
                    .allMatch(Objects::nonNull);
        }
        return inputIndex == 0 ? condition.test(row, otherRow) : condition.test(otherRow, row);
    }
}
