// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;

import io.scopedttl.ScopedTtl;
import io.scopedttl.model.job.LookupCatalog;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.Query.View;
import io.scopedttl.model.job.RowCountFunction;
import io.scopedttl.model.job.SourceTable;
import io.scopedttl.model.job.UserFunctions;
import io.scopedttl.release.FlinkCapability;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/**
 * The operators that the planner creates for a query.
 *
 * @param nodes the operators in topological order
 */
public record OperatorPlan(
        List<OperatorNode> nodes, ExecutionConfig executionConfig, Configuration jobConfig) {
    /** Any parallelism above 1 distinguishes parallel operators from singleton operators. */
    private static final Map<String, String> SETTINGS =
            Map.of(
                    "parallelism.default",
                    "2",
                    "table.local-time-zone",
                    "UTC",
                    "pipeline.max-parallelism",
                    String.valueOf(Subtask.KEY_GROUP_COUNT),
                    "table.exec.sink.not-null-enforcer",
                    "DROP",
                    "table.exec.sink.require-on-conflict",
                    "false");

    private static final boolean SUPPORTS_ON_CONFLICT =
            FlinkCapability.SINK_CONFLICT_STRATEGY.isAvailable();

    private record Session(
            StreamExecutionEnvironment env,
            StreamStatementSet inserts,
            Map<Integer, SourceTable> sources,
            Configuration config) {}

    public static OperatorPlan of(Query query) {
        Session session = createSession(query);
        session.inserts.attachAsDataStream();
        Map<Integer, RowType> types = collectRowTypes(session.env);
        StreamGraph graph = session.env.getStreamGraph();
        return new OperatorPlan(
                createNodes(graph, session.sources, types),
                graph.getExecutionConfig(),
                session.config);
    }

    private static Session createSession(Query query) {
        Configuration config = Configuration.fromMap(SETTINGS);
        query.settings().forEach(config::setString);
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(
                        env, EnvironmentSettings.newInstance().withConfiguration(config).build());
        UserFunctions.registerFunctions(tables, query.hints().isEmpty());
        if (query.insert().contains(RowCountFunction.NAME)) {
            // Its superclass does not exist in older Flink versions.
            tables.executeSql(
                    "CREATE TEMPORARY SYSTEM FUNCTION %s AS '%s'"
                            .formatted(RowCountFunction.NAME, RowCountFunction.class.getName()));
        }
        LookupCatalog.registerTable(tables);
        Map<Integer, SourceTable> sources = new HashMap<>();
        for (SourceTable source : SourceTable.values()) {
            if (query.readsTable(source)) {
                sources.put(registerSource(source, env, tables), source);
            }
        }
        for (View view : query.views()) {
            tables.createTemporaryView(view.name(), createViewTable(view, query, tables));
        }
        tables.executeSql(query.sink());
        String conflictClause =
                query.hasTrait(Trait.KEEPS_FIRST_ON_CONFLICT) && SUPPORTS_ON_CONFLICT
                        ? Query.KEEP_FIRST_CLAUSE
                        : "";
        return new Session(
                env,
                tables.createStatementSet()
                        .addInsertSql(query.substituteHints(query.insert()) + conflictClause),
                sources,
                config);
    }

    public List<OperatorNode> getConsumers(OperatorNode node) {
        return nodes.stream().filter(other -> other.inputs().contains(node)).toList();
    }

    /**
     * Registers {@code source} as a view, and returns the id of the placeholder operator at which
     * its rows are injected.
     */
    private static int registerSource(
            SourceTable source, StreamExecutionEnvironment env, StreamTableEnvironment tables) {
        TypeInformation<Row> rowType =
                Types.ROW_NAMED(new String[] {"id", "k", "v"}, Types.LONG, Types.LONG, Types.LONG);
        DataStream<Row> rows =
                env.fromSequence(0, 1)
                        .map(number -> Row.of(number, number, number))
                        .returns(rowType);
        Schema.Builder schema =
                Schema.newBuilder()
                        .column("id", "BIGINT NOT NULL")
                        .column("k", "BIGINT")
                        .column("v", "BIGINT")
                        .columnByExpression("pt", "PROCTIME()")
                        .columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
                        .watermark("ts", "SOURCE_WATERMARK()");
        if (source == SourceTable.UPS) {
            schema.primaryKey("id");
        }
        Table table = tables.fromChangelogStream(rows, schema.build(), source.getChangelogMode());
        tables.createTemporaryView(source.getTimedSqlName(), table);
        // In an updating table, a time column would make rows with equal values differ.
        tables.createTemporaryView(
                source.getSqlName(),
                source.isAppendOnly() ? table : table.select($("id"), $("k"), $("v")));
        return rows.getId();
    }

    private static Table createViewTable(View view, Query query, StreamTableEnvironment tables) {
        Table input = tables.sqlQuery(query.substituteHints(view.select()));
        if (view.kind() == Query.ViewKind.TABLE) {
            return input;
        } else if (view.kind() == Query.ViewKind.DATA_STREAM) {
            return tables.fromChangelogStream(tables.toChangelogStream(input));
        }
        Table values =
                input.groupBy($("k"))
                        .flatAggregate(call("EACH_VALUE", $("v")).as("x"))
                        .select($("x").as("id"), $("k"), $("x").as("v"));
        return query.hints().isEmpty()
                ? values
                : ScopedTtl.withRetention(
                        values, Duration.ofMillis(query.hints().get(view.hintIndex()).millis()));
    }

    private static Map<Integer, RowType> collectRowTypes(StreamExecutionEnvironment env) {
        Map<Integer, RowType> types = new HashMap<>();
        Deque<Transformation<?>> pending = new ArrayDeque<>(env.getTransformations());
        while (!pending.isEmpty()) {
            Transformation<?> next = pending.pop();
            pending.addAll(next.getInputs());
            if (next.getOutputType() instanceof InternalTypeInfo<?> type) {
                types.put(next.getId(), type.toRowType());
            }
        }
        return types;
    }

    private static List<OperatorNode> createNodes(
            StreamGraph graph, Map<Integer, SourceTable> sources, Map<Integer, RowType> types) {
        Map<Integer, StreamConfig> configs = new HashMap<>();
        for (JobVertex chain : graph.getJobGraph().getVertices()) {
            configs.putAll(
                    new StreamConfig(chain.getConfiguration())
                            .getTransitiveChainedTaskConfigsWithSelf(Subtask.CLASS_LOADER));
        }
        Map<Integer, OperatorNode> nodes = new LinkedHashMap<>();
        // The graph's own order is by the hash of ids from a JVM-wide counter. The order of the
        // nodes decides which source sends a watermark first, so it must be equal in all plans.
        Deque<StreamNode> pending =
                graph.getStreamNodes().stream()
                        .sorted(Comparator.comparingInt(StreamNode::getId))
                        .collect(Collectors.toCollection(ArrayDeque::new));
        pending.removeIf(vertex ->
                vertex.getOutEdges().stream()
                        .anyMatch(edge -> sources.containsKey(edge.getTargetId())));
        while (!pending.isEmpty()) {
            StreamNode vertex = pending.pop();
            int id = vertex.getId();
            if (vertex.getInEdges().isEmpty()) {
                throw new UnsupportedOperationException(
                        "There is no stub for " + vertex.getOperatorDescription());
            }
            List<OperatorNode> inputs =
                    sources.containsKey(id)
                            ? List.of()
                            : vertex.getInEdges().stream()
                                    .map(edge -> nodes.get(edge.getSourceId()))
                                    .toList();
            if (inputs.stream().anyMatch(Objects::isNull)) {
                pending.add(vertex);
                continue;
            }
            String description = vertex.getOperatorDescription().replaceFirst("^\\[\\d+]:", "");
            nodes.put(
                    id,
                    new OperatorNode(
                            vertex,
                            configs.get(id),
                            description,
                            types.get(id),
                            sources.get(id),
                            inputs));
        }
        return List.copyOf(nodes.values());
    }
}
