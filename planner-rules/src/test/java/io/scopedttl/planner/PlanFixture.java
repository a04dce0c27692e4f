// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.resource.ResourceManager;
import scala.collection.JavaConverters;

/**
 * Plans SQL with one shared planner, and runs no job. The job's retention is 36 hours. Each {@code
 * options} parameter has entries of the form {@code key=value}, which apply until the next call.
 */
public final class PlanFixture {
    public static final Retention JOB_RETENTION = Retention.parse("36h");
    public static final String[] MINI_BATCH_OPTIONS = {
        "table.exec.mini-batch.enabled=true",
        "table.exec.mini-batch.allow-latency=5s",
        "table.exec.mini-batch.size=10"
    };
    public static final String MULTI_JOIN_OPTION = "table.optimizer.multi-join.enabled=true";

    private static final String SCHEMA =
            """
            CREATE TABLE clicks (id BIGINT, visitor BIGINT, page BIGINT, lang STRING, ms INT, flag BOOLEAN,
              ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts) WITH ('connector' = 'fake');
            CREATE TABLE sales (click BIGINT, visitor BIGINT, cents INT, ts TIMESTAMP(3),
              WATERMARK FOR ts AS ts) WITH ('connector' = 'fake');
            CREATE TABLE visitors (id BIGINT, country STRING, age INT) WITH ('connector' = 'fake');
            CREATE TABLE pages (id BIGINT, topic STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts,
              PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'fake');
            CREATE TABLE pushed (id BIGINT, millis BIGINT, ts AS TO_TIMESTAMP_LTZ(millis, 3),
              WATERMARK FOR ts AS ts) WITH ('connector' = 'fake', 'watermark-push-down' = 'true');
            CREATE TABLE out1 (k BIGINT, v BIGINT) WITH ('connector' = 'blackhole');
            CREATE TABLE out2 (k BIGINT, v BIGINT) WITH ('connector' = 'blackhole');
            CREATE TABLE keyed (k BIGINT, v BIGINT, PRIMARY KEY (k) NOT ENFORCED)
              WITH ('connector' = 'blackhole');
            CREATE VIEW hinted_counts AS
              SELECT /*+ STATE_TTL('2h') */ visitor, COUNT(*) n FROM clicks GROUP BY visitor\
            """;

    private static final TableEnvironmentImpl ENVIRONMENT =
            createEnvironment(EnvironmentSettings.inStreamingMode());

    private PlanFixture() {}

    static TableEnvironmentImpl createEnvironment(EnvironmentSettings settings) {
        TableEnvironmentImpl template = TableEnvironmentImpl.create(settings);
        ModuleManager modules = ReflectionAccess.readField(template, "moduleManager");
        ResourceManager resources = ReflectionAccess.readField(template, "resourceManager");
        FunctionCatalog functions = ReflectionAccess.readField(template, "functionCatalog");
        Executor executor = ReflectionAccess.readField(template, "execEnv");
        var context =
                new PlannerFactory.DefaultPlannerContext(
                        executor,
                        template.getConfig(),
                        resources.getUserClassLoader(),
                        modules,
                        template.getCatalogManager(),
                        functions);
        var environment =
                new TableEnvironmentImpl(
                        template.getCatalogManager(),
                        modules,
                        resources,
                        template.getConfig(),
                        executor,
                        functions,
                        new ScopedPlanners().apply(context),
                        settings.isStreamingMode()) {};
        Arrays.stream(SCHEMA.split(";")).forEach(environment::executeSql);
        return environment;
    }

    /** Returns the shared environment, with only {@code options} and the job's retention set. */
    public static TableEnvironmentImpl resetEnvironment(String... options) {
        // Flink copies the options of each job to the root configuration.
        ENVIRONMENT.getConfig().setRootConfiguration(new Configuration());
        Configuration config = ENVIRONMENT.getConfig().getConfiguration();
        Set.copyOf(config.keySet()).forEach(config::removeKey);
        ENVIRONMENT.getConfig().setIdleStateRetention(JOB_RETENTION.getTtl());
        for (String option : options) {
            config.setString(option.split("=")[0], option.split("=")[1]);
        }
        getPlanner().setBlockTracingEnabled(false);
        return ENVIRONMENT;
    }

    /** Returns the logical plan of the statement {@code sql}, with its scope markers. */
    public static RelNode convertSql(String sql) {
        resetEnvironment();
        return convertStatements(sql).getFirst();
    }

    /**
     * Plans {@code sql} as one job. It has a hint, and one or more statements separated by
     * semicolons.
     */
    public static FragmentedPlan createPlan(String sql, String... options) {
        createExecGraph(sql, options);
        return getPlanner().getLastFragmentedPlan();
    }

    /** Like {@link #createPlan}, and also translates the exec nodes, which installs the runtime. */
    public static FragmentedPlan translatePlan(String sql, String... options) {
        ExecNodeGraph graph = createExecGraph(sql, options);
        getPlanner().beforeTranslation();
        try {
            getPlanner().translateToPlan(graph);
        } finally {
            getPlanner().afterTranslation();
        }
        return getPlanner().getLastFragmentedPlan();
    }

    /** Returns the report of {@code sql}, with every query block traced. */
    public static Report createReport(String sql, String... options) {
        resetEnvironment(options);
        getPlanner().setBlockTracingEnabled(true);
        return getPlanner()
                .createReport(
                        parseStatements(sql), UnaryOperator.identity(), UnaryOperator.identity());
    }

    /** Returns the last operator named {@code name} in the report of {@code sql}. */
    public static Operator findReportedOperator(String sql, String name, String... options) {
        return createReport(sql, options).jobs().getFirst().getOperators().stream()
                .filter(operator -> operator.getName().equals(name))
                .toList()
                .getLast();
    }

    public static List<ExecNode<?>> getExecNodes(FragmentedPlan plan) {
        return plan.getNodes().stream()
                .<ExecNode<?>>map(FragmentNode::translateToExecNode)
                .toList();
    }

    /** Returns the nodes whose exec node is named {@code name}, inputs first. */
    public static List<FragmentNode> findNodes(FragmentedPlan plan, String name) {
        return plan.getNodes().stream()
                .filter(node -> Nodes.getNodeName(node.translateToExecNode()).equals(name))
                .toList();
    }

    public static ExecNode<?> findFirstExecNode(FragmentedPlan plan, String name) {
        return findNodes(plan, name).getFirst().translateToExecNode();
    }

    /**
     * Formats each stateful node of {@code plan}, inputs first, as in {@code GroupAggregate 1h
     * OWN_HINT}.
     */
    public static List<String> formatRetentions(FragmentedPlan plan) {
        return plan.getNodes().stream()
                .filter(FragmentNode::isStateful)
                .map(PlanFixture::formatNode)
                .toList();
    }

    private static String formatNode(FragmentNode node) {
        List<Retention> retentions = node.getInputRetentions();
        return IntStream.range(0, retentions.size())
                .mapToObj(input -> retentions.get(input) + " " + node.getRetentionOrigin(input))
                .collect(
                        Collectors.joining(
                                ", ", Nodes.getNodeName(node.translateToExecNode()) + " ", ""));
    }

    private static ExecNodeGraph createExecGraph(String sql, String... options) {
        resetEnvironment(options);
        ScopedStreamPlanner planner = getPlanner();
        planner.beforeTranslation();
        try {
            return planner.translateToExecNodeGraph(
                    planner.optimize(JavaConverters.asScalaBuffer(convertStatements(sql))), false);
        } finally {
            planner.afterTranslation();
        }
    }

    private static List<RelNode> convertStatements(String sql) {
        return parseStatements(sql).stream().map(PlanFixture::convertOperation).toList();
    }

    private static RelNode convertOperation(Operation operation) {
        return operation instanceof ModifyOperation insert
                ? getPlanner().translateToRel(insert)
                : ScopedQueryOperation.toRelNode(getPlanner(), (QueryOperation) operation);
    }

    private static List<Operation> parseStatements(String sql) {
        return Arrays.stream(sql.split(";"))
                .map(statement -> ENVIRONMENT.getParser().parse(statement).getFirst())
                .toList();
    }

    private static ScopedStreamPlanner getPlanner() {
        return (ScopedStreamPlanner) ENVIRONMENT.getPlanner();
    }
}
