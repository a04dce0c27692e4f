// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.planner.scope.Scope;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.functions.ImperativeAggregateFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.functions.python.PythonFunction;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.utils.AggSqlFunction;
import org.apache.flink.table.planner.plan.nodes.calcite.TableAggregate;
import org.apache.flink.table.planner.plan.nodes.calcite.WindowAggregate;
import org.apache.flink.table.planner.plan.nodes.calcite.WindowTableAggregate;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalJoin;
import org.apache.flink.table.planner.plan.utils.TemporalJoinUtil;
import org.apache.flink.table.planner.plan.utils.WindowUtil;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.jspecify.annotations.Nullable;

/** Rejects a plan in which the retractions of RETRACT_ON_EXPIRY cannot be applied. */
final class RetractionValidator {
    private static final String INNER_SCOPE_FIX =
            "Move it into a subquery of the scope, with a STATE_TTL hint without RETRACT_ON_EXPIRY";

    /** Flink's message continues with the description of a node, which can have table options. */
    private static final Pattern UNSUPPORTED_CHANGES =
            Pattern.compile(
                    "(?:StreamPhysical)?(.*) doesn't support consuming .* changes.*",
                    Pattern.DOTALL);

    /**
     * Flink's OVER window stores an accumulator for each row. On a retraction it fails to compare
     * those of other functions, or shares their data views between rows.
     */
    private static final Set<SqlKind> OVER_KINDS =
            Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG);

    private RetractionValidator() {}

    static void validateInput(RelNode input, Scope scope) {
        if (!RelOptUtil.getVariablesUsed(input).isEmpty()) {
            throw scope.createError(
                    "RETRACT_ON_EXPIRY cannot retract the rows of a correlated subquery that has its own hint",
                    "Move the inner hint to the subquery's table, or write a join");
        }
        if (ShortcutUtils.unwrapTableConfig(input)
                        .get(
                                OptimizerConfigOptions
                                        .TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY)
                == OptimizerConfigOptions.NonDeterministicUpdateStrategy.TRY_RESOLVE) {
            throw scope.createError(
                    "Flink cannot analyze RETRACT_ON_EXPIRY under TRY_RESOLVE",
                    "Set '"
                            + OptimizerConfigOptions
                                    .TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY
                                    .key()
                            + "' to 'IGNORE'");
        }
    }

    /** {@code rel} must be in Flink's logical convention, and still have its time attributes. */
    static void validateConsumers(RelNode rel) {
        rel.getInputs().forEach(RetractionValidator::validateConsumers);
        String timeBasedOperator = describeTimeBasedOperator(rel);
        if (timeBasedOperator != null) {
            rejectIfRetracted(rel, timeBasedOperator, INNER_SCOPE_FIX);
        }
        if (rel instanceof Window) {
            ((Window) rel)
                    .groups.stream()
                            .flatMap(group -> group.aggCalls.stream())
                            .filter(call -> call.distinct || !call.isA(OVER_KINDS))
                            .findFirst()
                            .ifPresent(call ->
                                    rejectIfRetracted(
                                            rel,
                                            "an OVER window with "
                                                    + (call.distinct
                                                            ? "DISTINCT"
                                                            : call.getOperator().getName()),
                                            INNER_SCOPE_FIX));
        }
        for (AggregateCall call : getAggregateCalls(rel)) {
            if (lacksRetractMethod(call.getAggregation())) {
                rejectIfRetracted(
                        rel,
                        "the aggregate function " + call.getAggregation().getName(),
                        "Give the function a retract method");
            }
        }
    }

    private static void rejectIfRetracted(RelNode rel, String consumer, String fix) {
        Optional<RetractionMarker> marker = RetractionMarker.findIn(rel);
        if (marker.isPresent()) {
            throw createError(marker.get(), consumer, fix);
        }
    }

    private static ValidationException createError(
            RetractionMarker marker, String consumer, String fix) {
        return marker.scope.createError(
                consumer + " cannot take the retractions of RETRACT_ON_EXPIRY", fix);
    }

    /** Returns null unless {@code rel} needs a time attribute. */
    private static @Nullable String describeTimeBasedOperator(RelNode rel) {
        if (rel instanceof WindowAggregate
                || rel instanceof WindowTableAggregate
                || (rel instanceof TableFunctionScan
                        && WindowUtil.isWindowTableFunctionCall(
                                ((TableFunctionScan) rel).getCall()))) {
            return "a window";
        } else if (rel instanceof Match) {
            return "MATCH_RECOGNIZE";
        } else if (rel instanceof Window
                && ((Window) rel)
                        .groups.stream().anyMatch(group -> isOrderedByTime(rel, group.orderKeys))) {
            return "an OVER window that is ordered by time";
        } else if (rel instanceof Sort
                && ((Sort) rel).fetch == null
                && isOrderedByTime(rel, ((Sort) rel).getCollation())) {
            return "ORDER BY without LIMIT";
        } else if (rel instanceof FlinkLogicalJoin
                && TemporalJoinUtil.satisfyTemporalJoin((FlinkLogicalJoin) rel)) {
            return "a temporal join";
        }
        return rel instanceof FlinkLogicalJoin
                        && RelNodeAccessor.isIntervalJoin((FlinkLogicalJoin) rel)
                ? "an interval join"
                : null;
    }

    private static boolean isOrderedByTime(RelNode rel, RelCollation order) {
        return order.getKeys().stream()
                .limit(1)
                .anyMatch(column ->
                        FlinkTypeFactory.isTimeIndicatorType(Nodes.getColumnType(rel, column)));
    }

    private static List<AggregateCall> getAggregateCalls(RelNode rel) {
        if (rel instanceof TableAggregate) {
            return ((TableAggregate) rel).getAggCallList();
        }
        return rel instanceof Aggregate ? ((Aggregate) rel).getAggCallList() : List.of();
    }

    private static boolean lacksRetractMethod(SqlAggFunction function) {
        Object definition =
                function instanceof BridgingSqlAggFunction
                        ? ((BridgingSqlAggFunction) function).getDefinition()
                        : function instanceof AggSqlFunction
                                ? ((AggSqlFunction) function).aggregateFunction()
                                : function;
        return definition instanceof ImperativeAggregateFunction
                && !(definition instanceof PythonFunction)
                && Arrays.stream(definition.getClass().getMethods())
                        .noneMatch(method ->
                                method.getName()
                                        .equals(UserDefinedFunctionHelper.AGGREGATE_RETRACT));
    }

    /**
     * Returns {@code failure}, unless it says that a consumer of a marker in {@code plan} takes no
     * updates.
     */
    static RuntimeException explainFailure(RelNode plan, TableException failure) {
        Matcher matcher = UNSUPPORTED_CHANGES.matcher(String.valueOf(failure.getMessage()));
        Optional<RetractionMarker> marker = RetractionMarker.findIn(plan);
        if (!matcher.matches() || marker.isEmpty()) {
            return failure;
        }
        String consumer = matcher.group(1);
        return createError(
                marker.get(),
                consumer,
                consumer.contains("ink")
                        ? "Write to a table that takes deletes, such as one with a primary key"
                        : INNER_SCOPE_FIX);
    }
}
