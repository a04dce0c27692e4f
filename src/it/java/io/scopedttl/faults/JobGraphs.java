// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.faults.Scenario.Branch;
import io.scopedttl.faults.Scenario.Deployment;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;

/** Plans the job of a scenario. */
final class JobGraphs {
    private static final Map<String, String> COMMON_OPTIONS =
            Map.of(
                    "execution.checkpointing.externalized-checkpoint-retention",
                            "RETAIN_ON_CANCELLATION",
                    "execution.checkpointing.min-pause", "100 ms",
                    "execution.checkpointing.tolerable-failed-checkpoints", "1000000",
                    "restart-strategy.type", "fixed-delay",
                    "restart-strategy.fixed-delay.attempts", "1000000",
                    "restart-strategy.fixed-delay.delay", "50 ms",
                    "pipeline.max-parallelism", "24",
                    // The closure cleaner of Flink 1.20 cannot read Java 25 class files.
                    "pipeline.closure-cleaner-level", "NONE");

    private static final String UNIQUE_EVENTS_VIEW =
            """
            CREATE TEMPORARY VIEW unique_events AS
            SELECT n AS k, category, n AS pair_key, side, score, payload, pt FROM events
            """;

    private JobGraphs() {}

    static JobGraph createJobGraph(
            Scenario scenario, Deployment deployment, Path checkpointDirectory) {
        Configuration config = Configuration.fromMap(COMMON_OPTIONS);
        scenario.options().forEach(config::setString);
        config.setString("execution.checkpointing.dir", checkpointDirectory.toUri().toString());
        config.setString("parallelism.default", String.valueOf(deployment.parallelism()));
        if (!scenario.isHinted()) {
            config.setString(TableEnvironments.JOB_TTL, deployment.ttlFactor() + " d");
        }
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(
                        env,
                        scenario.isHinted()
                                ? EnvironmentSettings.inStreamingMode()
                                : TableEnvironments.createBaselineSettings());
        createViews(env, tables, scenario.workload());
        IntStream.range(0, scenario.branches().size())
                .mapToObj(index -> addBranch(tables, scenario, deployment, index))
                .reduce((left, right) -> left.union(right))
                .orElseThrow()
                .rebalance()
                .transform("checkpoint decliner", Types.BOOLEAN, new CheckpointDecliner())
                .setParallelism(1);
        return env.getStreamGraph().getJobGraph();
    }

    private static void createViews(
            StreamExecutionEnvironment env, StreamTableEnvironment tables, Workload workload) {
        tables.createTemporaryView(
                "events",
                env.fromSource(
                                new WorkloadSource(workload),
                                WatermarkStrategy.noWatermarks(),
                                "events",
                                WorkloadSource.ROW_TYPE)
                        .setParallelism(1),
                Schema.newBuilder()
                        .columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)")
                        .columnByExpression("pt", "PROCTIME()")
                        .watermark("rowtime", "SOURCE_WATERMARK()")
                        .build());
        tables.executeSql(UNIQUE_EVENTS_VIEW);
    }

    private static DataStream<Boolean> addBranch(
            StreamTableEnvironment tables, Scenario scenario, Deployment deployment, int index) {
        Branch branch = scenario.branches().get(index);
        // A longer retention would not bring retracted rows back.
        boolean isRetracted = branch.query() == Query.RETRACTED;
        String hint =
                "/*+ STATE_TTL('%dms'%s%s) */"
                        .formatted(
                                branch.ttlMillis() * (isRetracted ? 1 : deployment.ttlFactor()),
                                scenario.isEventTime() ? ", EVENT_TIME" : "",
                                isRetracted ? ", RETRACT_ON_EXPIRY" : "");
        String view = branch.hasUniqueKeys() ? "unique_events" : "events";
        Table result =
                tables.sqlQuery(branch.query().formatSql(scenario.isHinted() ? hint : "", view));
        return tables.toChangelogStream(result, Schema.newBuilder().build(), ChangelogMode.all())
                .flatMap(new VerifyingSink(index, scenario.sinkDelayMicros()), Types.BOOLEAN);
    }
}
