// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.scope.RelChildren;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.rules.MultiJoin;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;

/**
 * Writes numbers into a plan's leaves, in forms that an optimizer stage preserves, and reads them
 * back.
 *
 * <p>Flink's cost-based stage treats multi-joins with the same row type as equal. In that stage a
 * multi-join's leaves are therefore numbered from zero, and a filter above it stores the offset to
 * add.
 */
final class LeafNumbers {
    private static final String NUMBER_PREFIX = "scoped-ttl.leaf=";

    private LeafNumbers() {}

    static boolean canBeNumbered(RelNode leaf) {
        return leaf instanceof TableScan || leaf instanceof LogicalValues;
    }

    static RelNode writeNumbers(Stage stage) {
        return writeNumbers(stage.input, new AtomicInteger(), stage.isCostBased());
    }

    private static RelNode writeNumbers(RelNode rel, AtomicInteger nextNumber, boolean costBased) {
        if (rel.getInputs().isEmpty()) {
            return writeLeafNumber(rel, NUMBER_PREFIX + nextNumber.getAndIncrement());
        }
        if (costBased && rel instanceof MultiJoin) {
            AtomicInteger innerNumber = new AtomicInteger();
            RelNode join =
                    RelChildren.mapChildren(rel, child -> writeNumbers(child, innerNumber, true));
            RexBuilder rex = rel.getCluster().getRexBuilder();
            RexNode offset =
                    rex.makeLiteral(NUMBER_PREFIX + nextNumber.getAndAdd(innerNumber.get()));
            return LogicalFilter.create(
                    join,
                    rex.makeCall(
                            FlinkSqlOperatorTable.NOT_EQUALS,
                            rex.makeCall(FlinkSqlOperatorTable.UUID),
                            offset));
        }
        // Flink rewrites equal subqueries to a single join, so they must stay equal.
        List<Integer> canonicalIndexes = RelChildren.getCanonicalIndexes(rel);
        List<RelNode> numbered = new ArrayList<>();
        return RelChildren.mapChildren(
                rel,
                child -> {
                    numbered.add(writeNumbers(child, nextNumber, costBased));
                    return numbered.get(canonicalIndexes.get(numbered.size() - 1));
                });
    }

    private static RelNode writeLeafNumber(RelNode leaf, String number) {
        if (leaf instanceof LogicalTableScan && leaf.getTable() instanceof IntermediateRelTable) {
            // A scan of a separately optimized sub-plan loses its hints, so the number is stored in
            // the table name.
            IntermediateRelTable subPlanTable = (IntermediateRelTable) leaf.getTable();
            IntermediateRelTable renamed =
                    new IntermediateRelTable(
                            List.of(subPlanTable.getNames().get(0), number),
                            subPlanTable.relNode(),
                            subPlanTable.modifyKindSet(),
                            subPlanTable.isUpdateBeforeRequired(),
                            subPlanTable.upsertKeys(),
                            subPlanTable.getStatistic());
            return new LogicalTableScan(leaf.getCluster(), leaf.getTraitSet(), List.of(), renamed);
        }
        if (!canBeNumbered(leaf)) {
            return leaf;
        }
        // OPTIONS is the only hint that Flink preserves on a scan, and it has already been applied.
        List<RelHint> hints = new ArrayList<>(((Hintable) leaf).getHints());
        hints.add(
                RelHint.builder(FlinkHints.HINT_NAME_OPTIONS)
                        .hintOption(NUMBER_PREFIX, number)
                        .build());
        return ((Hintable) leaf).withHints(hints);
    }

    /**
     * Returns the number of each leaf of {@code plan}, from left to right; empty for a leaf whose
     * number the stage dropped.
     */
    static List<Optional<Integer>> readNumbers(RelNode plan) {
        List<Optional<Integer>> numbers = new ArrayList<>();
        readNumbers(plan, 0, 0, numbers);
        return numbers;
    }

    /**
     * Appends the leaf numbers of {@code rel} to {@code numbers}. A rule may pull the offset filter
     * up along the left inputs; {@code pendingOffset} is its value.
     */
    private static void readNumbers(
            RelNode rel, int offset, int pendingOffset, List<Optional<Integer>> numbers) {
        List<RelNode> children = RelChildren.getChildren(rel);
        if (children.isEmpty()) {
            numbers.add(findNumber(getEmbeddedStrings(rel)).map(number -> offset + number));
        } else if (rel.getClass().getSimpleName().endsWith("MultiJoin")) {
            children.forEach(child -> readNumbers(child, offset + pendingOffset, 0, numbers));
        } else {
            int filterOffset = findNumber(getEmbeddedStrings(rel)).orElse(pendingOffset);
            for (int i = 0; i < children.size(); i++) {
                readNumbers(children.get(i), offset, i == 0 ? filterOffset : 0, numbers);
            }
        }
    }

    private static List<String> getEmbeddedStrings(RelNode rel) {
        List<String> strings = new ArrayList<>();
        if (rel instanceof Calc) {
            for (RexNode rex : ((Calc) rel).getProgram().getExprList()) {
                if (rex instanceof RexLiteral) {
                    strings.add(String.valueOf(((RexLiteral) rex).getValue2()));
                }
            }
        } else if (rel.getTable() instanceof IntermediateRelTable) {
            strings.addAll(rel.getTable().getQualifiedName());
        } else if (rel instanceof Hintable && rel.getInputs().isEmpty()) {
            ((Hintable) rel).getHints().forEach(hint -> strings.addAll(hint.kvOptions.values()));
        }
        return strings;
    }

    private static Optional<Integer> findNumber(List<String> strings) {
        return strings.stream()
                .filter(text -> text.startsWith(NUMBER_PREFIX))
                .map(text -> Integer.valueOf(text.substring(NUMBER_PREFIX.length())))
                .findFirst();
    }
}
