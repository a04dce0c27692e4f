// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ColumnLineage;
import io.scopedttl.planner.flink.Digests;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Tables;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.externalize.RelWriterImpl;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Pair;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;

/**
 * Computes a digest of the semantics of an operator's state, with each column traced to the source
 * table columns. An alias does not change the digest, but a different column with the same name
 * does. Filters are excluded, because rows stored under an earlier filter have the same semantics.
 */
final class SemanticDigester extends ColumnLineage<String> {
    /**
     * The explain terms that describe an operator's implementation, filter or retention instead of
     * its semantics.
     */
    private static final Set<String> IGNORED_TERMS =
            Set.of(
                    "condition",
                    "inputUniqueKeys",
                    "leftInputSpec",
                    "miniBatch",
                    "outputInsertOnly",
                    "outputRowType",
                    "rightInputSpec",
                    "rowType",
                    "stateTtlHints",
                    "strategy",
                    "ttl");

    private static final Pattern DEDUPLICATION_TERMS_PATTERN =
            Pattern.compile("(keep|order)=\\[\\w+]");

    private final Map<RelNode, String> computationCache = new IdentityHashMap<>();

    String computeDigest(RelNode rel, ExecNode<?> execNode, boolean storesRows, String timeZone) {
        // Since Flink 2.0, a deduplication is represented as a Top-N until it is translated to an
        // exec node (FLINK-34702).
        String computation =
                Nodes.hasKind(execNode, OperatorKind.DEDUPLICATION)
                        ? getKeyDigests(rel.getInput(0)) + findDeduplicationTerms(execNode)
                        : describeComputation(rel);
        return Digests.computeDigest(
                computation + timeZone + (storesRows ? getInputColumns(rel) : ""));
    }

    private static String findDeduplicationTerms(ExecNode<?> deduplication) {
        return DEDUPLICATION_TERMS_PATTERN
                .matcher(deduplication.getDescription())
                .results()
                .map(MatchResult::group)
                .collect(joining());
    }

    private String describeComputation(RelNode rel) {
        if (rel instanceof Sink) {
            int[] key =
                    ((Sink) rel).contextResolvedTable().getResolvedSchema().getPrimaryKeyIndexes();
            return Arrays.toString(key);
        }
        Map<String, String> terms = getExplainTerms(rel);
        terms.keySet().removeAll(IGNORED_TERMS);
        terms.computeIfPresent("select", (name, list) -> list.contains("(") ? list : null);
        // The non-key condition of an inner join is a filter.
        if (Nodes.getNodeName(rel).equals("Join") && "InnerJoin".equals(terms.get("joinType"))) {
            terms.remove("where");
        }
        List<List<String>> keys =
                rel.getInputs().stream().map(this::getKeyDigests).collect(toList());
        // Correlation IDs come from a per-process counter, and Flink versions format RANGE and the
        // sort order differently.
        String text =
                terms.toString()
                        .replaceAll("\\$cor\\d+", "cor")
                        .replace(" RANG ", " RANGE ")
                        .replace("orderBy=ROWTIME ", "orderBy=");
        return Nodes.getNodeName(rel) + keys + replaceColumnNames(text, rel);
    }

    private static Map<String, String> getExplainTerms(RelNode rel) {
        Map<String, String> terms = new TreeMap<>();
        rel.explain(
                new RelWriterImpl(new PrintWriter(Writer.nullWriter())) {
                    @Override
                    protected void explain_(
                            RelNode explainedRel, List<Pair<String, Object>> values) {
                        values.stream()
                                .filter(term -> !(term.right instanceof RelNode))
                                .forEach(term -> terms.put(term.left, String.valueOf(term.right)));
                    }
                });
        return terms;
    }

    private String replaceColumnNames(String text, RelNode rel) {
        List<String> outputNames = rel.getRowType().getFieldNames();
        List<String> inputDigests = getInputColumns(rel);
        List<String> names = new ArrayList<>();
        rel.getInputs().forEach(input -> names.addAll(input.getRowType().getFieldNames()));
        Map<String, String> replacements = new HashMap<>();
        outputNames.forEach(name -> replacements.put(" AS " + name, ""));
        for (int i = 0; i < inputDigests.size(); i++) {
            // A join appends a numeric suffix to the second of two columns with the same name.
            String name =
                    replacements.containsKey(names.get(i)) && i < outputNames.size()
                            ? outputNames.get(i)
                            : names.get(i);
            replacements.putIfAbsent(name, inputDigests.get(i));
        }
        String nameRegex =
                replacements.keySet().stream()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .map(SemanticDigester::toNameRegex)
                        .collect(joining("|", "(?:", ")(?![\\w$(=])"));
        return Pattern.compile(nameRegex)
                .matcher(text)
                .replaceAll(name -> replacements.getOrDefault(name.group(), ""));
    }

    private static String toNameRegex(String name) {
        return (name.startsWith(" AS ") ? "" : "(?<![\\w$]|\\d )") + Pattern.quote(name);
    }

    private List<String> getKeyDigests(RelNode input) {
        return Nodes.getDistributionKeys(input).stream()
                .map(getColumns(input)::get)
                .collect(toList());
    }

    @Override
    protected String describeSourceColumn(RelNode leaf, int column) {
        return Digests.computeDigest(
                Tables.findTableName(leaf) + "." + leaf.getRowType().getFieldNames().get(column));
    }

    @Override
    protected String describeSetOperationColumn(RelNode union, int column) {
        return Digests.computeDigest(
                union.getInputs().stream()
                        .map(input -> getColumn(input, column))
                        .distinct()
                        .sorted()
                        .collect(joining()));
    }

    @Override
    protected String describeAggregateCall(RelNode aggregate, AggregateCall call, int callIndex) {
        return describeComputedColumn(aggregate, callIndex);
    }

    @Override
    protected String describeComputedColumn(RelNode rel, int index) {
        return Digests.computeDigest(
                computationCache.computeIfAbsent(rel, this::describeComputation) + index);
    }

    /**
     * Returns a digest of {@code rex}. A cast within a type family is ignored, because state types
     * are compared separately.
     */
    @Override
    protected String describeExpression(RexNode rex, List<String> input) {
        if (rex instanceof RexInputRef) {
            return input.get(((RexInputRef) rex).getIndex());
        } else if (rex instanceof RexFieldAccess) {
            RexFieldAccess access = (RexFieldAccess) rex;
            return Digests.computeDigest(
                    describeExpression(access.getReferenceExpr(), input)
                            + access.getField().getName());
        } else if (rex instanceof RexCall) {
            RexCall call = (RexCall) rex;
            List<String> operands =
                    call.getOperands().stream()
                            .map(operand -> describeExpression(operand, input))
                            .collect(toList());
            if (!call.isA(SqlKind.CAST)) {
                return Digests.computeDigest(call.getOperator().getName() + operands);
            }
            Object family = call.getType().getSqlTypeName().getFamily();
            return Objects.equals(
                            family,
                            call.getOperands().get(0).getType().getSqlTypeName().getFamily())
                    ? operands.get(0)
                    : Digests.computeDigest(family + operands.get(0));
        }
        return Digests.computeDigest(rex.toString());
    }
}
