// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RetractionNodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.runtime.output.OutputRoute.KeepAliveMode;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecLegacySink;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * Determines which nodes can send keep-alives, and in which form each node takes them. This follows
 * from the plan's shape alone, and not from its retentions.
 */
final class KeepAlivePaths {
    private final Map<ExecNode<?>, KeepAliveMode> inputModes = new HashMap<>();
    private final Map<ExecNode<?>, KeepAliveMode> outputModes = new HashMap<>();
    private final Set<ExecNode<?>> senders = new HashSet<>();
    private final Set<ExecNode<?>> inexactSenders = new HashSet<>();
    private final Set<ExecNode<?>> receivers = new HashSet<>();
    private final Set<ExecNode<?>> downstreamNodes = new HashSet<>();
    private final Set<ExecNode<?>> nodesWithoutUpdateBefore = new HashSet<>();

    /** Analyzes {@code nodes}, which must be translated and in topological order, inputs first. */
    KeepAlivePaths(List<ExecNode<?>> nodes) {
        for (int i = nodes.size() - 1; i >= 0; i--) {
            ExecNode<?> node = nodes.get(i);
            if (isSink(node)) {
                outputModes.put(node, KeepAliveMode.REPEATED_ROW);
            }
            KeepAliveMode mode = selectInputMode(node);
            inputModes.put(node, mode);
            for (ExecNode<?> input : Nodes.getInputNodes(node)) {
                outputModes.merge(input, mode, BinaryOperator.maxBy(Comparator.naturalOrder()));
            }
        }
        SplitAggregate.findAll(nodes).stream()
                .filter(SplitAggregate::needsGroupRefreshes)
                .forEach(split -> senders.add(split.producer));
        nodes.forEach(this::analyzeInputs);
    }

    private KeepAliveMode selectInputMode(ExecNode<?> node) {
        if (isRowWise(node)) {
            boolean isBlocking =
                    getOutputMode(node).hasRefreshRecords() && !canRunOnRefreshes(node);
            return isBlocking ? KeepAliveMode.REPEATED_ROW : getOutputMode(node);
        }
        if (Nodes.hasTrait(node, OperatorKind.Trait.ACCEPTS_REFRESHES)
                && HintedNodes.isMarked(node)
                && (!Nodes.hasKind(node, OperatorKind.SINK)
                        || Transformations.hasSpecialOperator(
                                node, Transformations.SpecialOperator.EXPIRING_MATERIALIZER))) {
            return KeepAliveMode.REFRESH_RECORD;
        }
        if (Nodes.hasTrait(node, OperatorKind.Trait.CONSUMES_REFRESHES)
                && HintedNodes.isMarked(node)
                && Transformations.getTransformations(node).stream()
                        .anyMatch(Transformations::isBuiltInStatefulOperator)) {
            return KeepAliveMode.REPEATED_ROW_OR_REFRESH_RECORD;
        }
        // State that cleans up by time, as in a window, needs no keep-alive.
        // Under RETRACT_ON_EXPIRY, only a change renews a row.
        return Nodes.findKind(node).filter(kind -> kind != OperatorKind.RETRACTION).isPresent()
                ? KeepAliveMode.REPEATED_ROW
                : KeepAliveMode.NONE;
    }

    /** Returns true if {@code node} has no state, so that it can process each row by itself. */
    static boolean isRowWise(ExecNode<?> node) {
        return Nodes.hasKind(node, OperatorKind.LOCAL_AGGREGATE)
                || ExecNodeAccessor.findRowExpressions(node).isPresent()
                || (Nodes.hasKind(node, OperatorKind.LOOKUP_JOIN)
                        && Transformations.getTransformations(node).stream()
                                .noneMatch(Transformations::isKeyed));
    }

    /** Returns false if the row-wise {@code node} emits its results later. */
    private static boolean canRunOnRefreshes(ExecNode<?> node) {
        return !Transformations.hasSpecialOperator(
                        node, Transformations.SpecialOperator.ASYNCHRONOUS_CALL)
                && !Transformations.hasSpecialOperator(
                        node, Transformations.SpecialOperator.EVENT_TIME_UNSUPPORTED);
    }

    /**
     * Returns true if {@code node} calls a function that may have side effects, so that it runs
     * only on repeatable keep-alives.
     */
    static boolean hasSideEffects(ExecNode<?> node) {
        return hasCall(
                node,
                call -> {
                    FunctionDefinition definition = ShortcutUtils.unwrapFunctionDefinition(call);
                    return definition instanceof UserDefinedFunction
                            && !definition.isDeterministic();
                });
    }

    private static boolean hasVolatileExpression(ExecNode<?> node) {
        return hasCall(
                node,
                call ->
                        !call.getOperator().isDeterministic()
                                || call.getOperator().isDynamicFunction());
    }

    private static boolean hasCall(ExecNode<?> node, Predicate<RexCall> predicate) {
        return ExecNodeAccessor.findRowExpressions(node).orElse(List.of()).stream()
                .anyMatch(expression -> hasCall(expression, predicate));
    }

    private static boolean hasCall(RexNode expression, Predicate<RexCall> predicate) {
        if (expression instanceof RexFieldAccess) {
            return hasCall(((RexFieldAccess) expression).getReferenceExpr(), predicate);
        }
        return expression instanceof RexCall
                && (predicate.test((RexCall) expression)
                        || ((RexCall) expression)
                                .getOperands().stream()
                                        .anyMatch(operand -> hasCall(operand, predicate)));
    }

    private void analyzeInputs(ExecNode<?> node) {
        List<ExecNode<?>> inputs = Nodes.getInputNodes(node);
        if (isRowWise(node)
                && (Nodes.hasKind(node, OperatorKind.LOOKUP_JOIN)
                        || hasVolatileExpression(node)
                        || !inputs.stream()
                                .filter(senders::contains)
                                .allMatch(this::hasExactKeepAlives))) {
            inexactSenders.add(node);
        }
        if (omitsUpdateBefore(node)) {
            nodesWithoutUpdateBefore.add(node);
        }
        if (inputs.stream()
                .anyMatch(input -> senders.contains(input) || downstreamNodes.contains(input))) {
            downstreamNodes.add(node);
        }
        if (getInputMode(node).hasRefreshRecords() && inputs.stream().anyMatch(senders::contains)) {
            receivers.add(node);
        }
        if ((receivers.contains(node)
                        && !Nodes.hasTrait(node, OperatorKind.Trait.CONSUMES_REFRESHES))
                || isOrigin(node)) {
            senders.add(node);
        }
    }

    /**
     * Returns true if {@code node} emits updates without UPDATE_BEFORE rows. Flink also disables
     * those rows in an append-only node, which says nothing about the consumers of a later join.
     */
    private boolean omitsUpdateBefore(ExecNode<?> node) {
        if (Nodes.hasKind(node, OperatorKind.SINK)) {
            return true;
        }
        if (HintedNodes.isMarked(node) && !HintedNodes.isUpdating(node)) {
            return false;
        }
        List<ExecNode<?>> inputs = Nodes.getInputNodes(node);
        boolean hasUpsertInput =
                IntStream.range(0, inputs.size())
                        .filter(input -> Nodes.emitsForInput(node, input))
                        .mapToObj(inputs::get)
                        .filter(senders::contains)
                        .anyMatch(nodesWithoutUpdateBefore::contains);
        return ExecNodeAccessor.isUpdateBeforeOmitted(node).orElse(hasUpsertInput);
    }

    static boolean isSink(ExecNode<?> node) {
        return Nodes.hasKind(node, OperatorKind.SINK) || node instanceof CommonExecLegacySink;
    }

    /**
     * Returns true if {@code node} can absorb a row of an active key without emitting the results
     * of that key.
     */
    static boolean isOrigin(ExecNode<?> node) {
        if (!HintedNodes.isMarked(node)) {
            return false;
        }
        if (Nodes.hasKind(node, OperatorKind.JOIN)) {
            // A mini-batch cancels a retraction against an equal row.
            return HintedNodes.isUpdating(node)
                    && Transformations.hasSpecialOperator(
                            node, Transformations.SpecialOperator.MINI_BATCH_JOIN);
        }
        if (Nodes.hasKind(node, OperatorKind.RETRACTION)) {
            return RetractionNodes.findMode(node).orElseThrow() == RetractionMode.DISTINCT;
        }
        if (Nodes.hasKind(node, OperatorKind.OVER)) {
            // A row leaves the results of the rows before it unchanged.
            return HintedNodes.isUpdating(node);
        }
        // Flink can declare a Top-1 append-only, although it emits updates.
        return Nodes.hasTrait(node, OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)
                && (HintedNodes.isUpdating(node)
                        || Transformations.getOperators(node).stream()
                                .anyMatch(Transformations::isTop1));
    }

    KeepAliveMode getInputMode(ExecNode<?> node) {
        return inputModes.getOrDefault(node, KeepAliveMode.NONE);
    }

    /** Returns the most capable input mode among the consumers of {@code node}. */
    KeepAliveMode getOutputMode(ExecNode<?> node) {
        return outputModes.getOrDefault(node, KeepAliveMode.NONE);
    }

    /** Returns true if a keep-alive that is not repeatable passes through {@code node}. */
    boolean forwardsEveryKeepAlive(ExecNode<?> node) {
        return getInputMode(node).hasRefreshRecords()
                && !Nodes.hasTrait(node, OperatorKind.Trait.CONSUMES_REFRESHES)
                && !hasSideEffects(node);
    }

    /** Returns true if the runtime can create or forward keep-alives in {@code node}. */
    boolean isSender(ExecNode<?> node) {
        return senders.contains(node);
    }

    /** Returns true if each keep-alive from {@code node} equals a row that it has sent. */
    boolean hasExactKeepAlives(ExecNode<?> node) {
        return !inexactSenders.contains(node);
    }

    /** Returns true if refresh records can arrive at {@code node}. */
    boolean isReceiver(ExecNode<?> node) {
        return receivers.contains(node);
    }

    /** Returns true if keep-alives can arrive at {@code node}, in either form. */
    boolean isDownstreamOfSender(ExecNode<?> node) {
        return downstreamNodes.contains(node);
    }

    boolean emitsUpdateBefore(ExecNode<?> node) {
        return !nodesWithoutUpdateBefore.contains(node);
    }
}
