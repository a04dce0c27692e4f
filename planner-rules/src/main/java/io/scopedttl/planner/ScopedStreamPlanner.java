// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.expiry.RuntimeInstaller;
import io.scopedttl.planner.flink.InternedTypes;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.planner.report.PlanReports;
import io.scopedttl.planner.retract.StreamPhysicalRetractOnExpiry;
import io.scopedttl.planner.scope.TableTtlSettings;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.spi.ScopedPlanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.ExplainFormat;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.delegation.PlannerContext;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.jspecify.annotations.Nullable;
import scala.Tuple4;
import scala.collection.JavaConverters;
import scala.collection.Seq;
import scala.collection.mutable.Buffer;

/** Flink's stream planner, with the {@link FragmentPass} for the statements that have hints. */
final class ScopedStreamPlanner extends StreamPlanner implements ScopedPlanner {
    private final HintedPlannerContext hintedContext;

    /**
     * The pass of the current statement. It is stored because Flink optimizes, translates and
     * explains a statement in separate calls.
     */
    private @Nullable FragmentPass pass;

    private boolean reporting;

    /** True if the last EXPLAIN was for PLAN_ADVICE. */
    private boolean explainsAdvice;

    ScopedStreamPlanner(PlannerFactory.Context context) {
        super(
                context.getExecutor(),
                context.getTableConfig(),
                context.getModuleManager(),
                context.getFunctionCatalog(),
                context.getCatalogManager(),
                context.getClassLoader());
        hintedContext = new HintedPlannerContext(this, context, false);
    }

    @Override
    public PlannerContext plannerContext() {
        return hintedContext;
    }

    @Override
    public Seq<RelNode> optimize(Seq<RelNode> roots) {
        List<RelNode> markedRoots = JavaConverters.seqAsJavaList(roots);
        pass = null;
        TableTtlSettings settings = new TableTtlSettings(getFlinkContext());
        if (!reporting
                && markedRoots.stream().noneMatch(FragmentPass::canContainHints)
                && markedRoots.stream().noneMatch(settings::isAnyTableRead)) {
            return super.optimize(roots);
        }
        pass = new FragmentPass(this, markedRoots, settings, reporting);
        return JavaConverters.asScalaBuffer(pass.getOptimizedRoots());
    }

    @Override
    public RelNode optimize(RelNode root) {
        return optimize(JavaConverters.asScalaBuffer(List.of(root))).head();
    }

    @Override
    public ExecNodeGraph translateToExecNodeGraph(Seq<RelNode> optimized, boolean isCompiled) {
        if (pass == null
                || !pass.getOptimizedRoots().equals(JavaConverters.seqAsJavaList(optimized))) {
            return super.translateToExecNodeGraph(optimized, isCompiled);
        }
        FragmentedPlan fragmentedPlan = pass.getFragmentedPlan();
        ExecNodeGraph graph =
                super.translateToExecNodeGraph(
                        JavaConverters.asScalaBuffer(pass.getRootsToTranslate()), isCompiled);
        pass.completeExecNodes();
        if (fragmentedPlan != null && !reporting) {
            PlanReports.logFindings(fragmentedPlan, getTableConfig());
        }
        return graph;
    }

    @Override
    public Report createReport(
            List<Operation> operations,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor) {
        reporting = true;
        try {
            StreamGraph streamGraph = getExplainGraphs(operations)._4();
            return PlanReports.createStreamingReport(
                    Objects.requireNonNull(getLastFragmentedPlan()),
                    streamGraph,
                    positionMapper,
                    redactor,
                    getTableConfig());
        } finally {
            reporting = false;
        }
    }

    @Override
    public Tuple4<Buffer<RelNode>, Seq<RelNode>, ExecNodeGraph, StreamGraph> getExplainGraphs(
            List<Operation> operations) {
        var graphs = super.getExplainGraphs(operations);
        if (!explainsAdvice) {
            return graphs;
        }
        List<RelNode> roots = new ArrayList<>(JavaConverters.seqAsJavaList(graphs._2()));
        roots.replaceAll(StreamPhysicalRetractOnExpiry::replaceForAdvice);
        return new Tuple4<>(
                graphs._1(), JavaConverters.asScalaBuffer(roots), graphs._3(), graphs._4());
    }

    // Scala's bridge method takes an array, whereas the interface takes varargs.
    @Override
    @SuppressWarnings("Overrides")
    public String explain(
            List<Operation> operations, ExplainFormat format, ExplainDetail[] details) {
        explainsAdvice = List.of(details).contains(ExplainDetail.PLAN_ADVICE);
        String flinkExplanation = super.explain(operations, format, details);
        FragmentedPlan fragmentedPlan = getLastFragmentedPlan();
        return fragmentedPlan == null
                ? flinkExplanation
                : flinkExplanation
                        + System.lineSeparator()
                        + PlanReports.formatExplainSection(fragmentedPlan, getTableConfig());
    }

    @Override
    public List<Transformation<?>> translateToPlan(ExecNodeGraph graph) {
        return RuntimeInstaller.translateWithRuntime(
                this, graph, () -> super.translateToPlan(graph));
    }

    /**
     * Returns the fragmented plan of the last optimized statement, or null if it had no hints and
     * was not planned for a report.
     */
    @Nullable FragmentedPlan getLastFragmentedPlan() {
        return pass == null ? null : pass.getFragmentedPlan();
    }

    @Override
    public void setBlockTracingEnabled(boolean isEnabled) {
        hintedContext.setBlockTracingEnabled(isEnabled);
    }

    @Override
    public QueryOperation withRetention(QueryOperation query, Retention retention) {
        return new ScopedQueryOperation(this, query, retention);
    }

    @Override
    public boolean isAppendOnly(QueryOperation query) {
        beforeTranslation();
        try {
            RelNode optimized = optimize(ScopedQueryOperation.toRelNode(this, query));
            return new ChangelogAnalyzer().getUpdateKind(optimized)
                    == ChangelogAnalyzer.UpdateKind.NONE;
        } finally {
            afterTranslation();
        }
    }

    @Override
    public void evictUserTypes() {
        InternedTypes.evictUserClassTypes();
    }
}
