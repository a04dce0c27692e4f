// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.FunctionStates;
import io.scopedttl.planner.flink.RetractionNodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.runtime.settings.ExpirySettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.exec.visitor.AbstractExecNodeExactlyOnceVisitor;
import org.jspecify.annotations.Nullable;

/**
 * Installs the runtime on the stateful operators of a hinted plan, whether newly planned or loaded
 * from a compiled plan.
 */
public final class RuntimeInstaller {

    private RuntimeInstaller() {}

    /** Runs Flink's translation of the graph to transformations, and wraps their operators. */
    public static <T> T translateWithRuntime(
            PlannerBase planner, ExecNodeGraph graph, Supplier<T> translation) {
        TableConfig sessionConfig = planner.getTableConfig();
        List<ExecNode<?>> nodes = sortTopologically(graph);
        List<ExecNode<?>> hintedNodes =
                nodes.stream().filter(HintedNodes::isMarked).collect(toList());
        hintedNodes.forEach(node -> HintedNodes.enforceSynchronousState(node, sessionConfig));
        boolean usesRuntime =
                !hintedNodes.isEmpty() && sessionConfig.get(ScopedTtlOptions.RUNTIME_ENABLED);
        if (usesRuntime && sessionConfig.get(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG)) {
            throw new ValidationException(
                    ScopedTtlOptions.formatConflictMessage(
                            "'" + StateChangelogOptions.ENABLE_STATE_CHANGE_LOG.key() + "'"));
        }
        for (ExecNode<?> node : hintedNodes) {
            if (!usesRuntime && !HintedNodes.getOptions(node).isEmpty()) {
                Retention.Option option = HintedNodes.getOptions(node).get(0);
                throw new ValidationException(
                        ScopedTtlOptions.formatRuntimeRequiredMessage(option) + ".");
            }
        }
        T transformations = HintedNodes.runWithoutGuards(hintedNodes, translation);
        RetractionNodes.replaceOperators(nodes);
        Retention jobRetention =
                Retention.ofMillis(sessionConfig.getIdleStateRetention().toMillis());
        hintedNodes.forEach(node ->
                appendRetentionsToDescription(node, HintedNodes.getRetentions(node, jobRetention)));
        if (usesRuntime) {
            KeepAlivePaths paths = new KeepAlivePaths(nodes);
            Map<ExecNode<?>, ExpirySettings> expirySettings =
                    ExpiryPlanner.planExpiry(nodes, paths, jobRetention, sessionConfig);
            expirySettings.forEach((node, settings) -> {
                if (settings.getKind() == OperatorKind.PROCESS_TABLE_FUNCTION) {
                    settings.setScopedStateNames(
                            FunctionStates.findScopedStateNames(node, planner));
                }
            });
            EventTimePlanner eventTime =
                    EventTimePlanner.planEventTime(nodes, expirySettings, planner);
            wrapFactories(
                    expirySettings,
                    eventTime,
                    new OutputRoutePlanner(nodes, paths, eventTime),
                    sessionConfig.get(ScopedTtlOptions.CACHE_SIZE));
            UnionPartitioner.partitionUpdates(hintedNodes, planner);
            RuntimeJar.addToPipelineJars(planner.getExecEnv(), sessionConfig);
        }
        return transformations;
    }

    /** Returns all nodes of {@code graph} in topological order, inputs first. */
    private static List<ExecNode<?>> sortTopologically(ExecNodeGraph graph) {
        List<ExecNode<?>> nodes = new ArrayList<>();
        AbstractExecNodeExactlyOnceVisitor visitor =
                new AbstractExecNodeExactlyOnceVisitor() {
                    @Override
                    protected void visitNode(ExecNode<?> node) {
                        visitInputs(node);
                        nodes.add(node);
                    }
                };
        graph.getRootNodes().forEach(visitor::visit);
        return nodes;
    }

    /**
     * Appends {@code retentions} to the operator's description unless already present, because a
     * compiled plan reuses its transformations on each execution.
     */
    private static void appendRetentionsToDescription(
            ExecNode<?> node, List<Retention> retentions) {
        String suffix = ExpiryMetrics.DESCRIPTION_MARKER + StringUtils.join(retentions, ", ");
        findStatefulTransformation(node)
                .ifPresent(transformation -> {
                    String description =
                            Objects.requireNonNullElse(
                                    transformation.getDescription(), transformation.getName());
                    transformation.setDescription(StringUtils.appendIfMissing(description, suffix));
                });
    }

    private static void wrapFactories(
            Map<ExecNode<?>, ExpirySettings> nodes,
            EventTimePlanner eventTime,
            OutputRoutePlanner routes,
            @Nullable MemorySize slotBudget) {
        Map<Transformation<?>, ExpirySettings> expirySettings = new HashMap<>();
        nodes.forEach((node, settings) ->
                findStatefulTransformation(node)
                        .ifPresent(transformation -> expirySettings.put(transformation, settings)));
        Set<Transformation<?>> transformations = new HashSet<>(expirySettings.keySet());
        transformations.addAll(routes.getTransformations());
        nodes.forEach((node, settings) -> {
            if (settings.getBuckets() != null) {
                routes.addGroupRefreshes(SplitAggregate.findProducer(node), settings.getBuckets());
            }
        });
        for (Transformation<?> transformation : transformations) {

            Transformations.wrapFactory(
                    transformation,
                    delegate ->
                            new ExpiringOperatorFactory(
                                    delegate,
                                    expirySettings.get(transformation),
                                    eventTime.findSettings(transformation),
                                    routes.getSettings(transformation),
                                    slotBudget));
        }
    }

    private static Optional<Transformation<?>> findStatefulTransformation(ExecNode<?> node) {
        return Transformations.getTransformations(node).stream()
                .filter(Transformations::isBuiltInStatefulOperator)
                .findFirst();
    }
}
