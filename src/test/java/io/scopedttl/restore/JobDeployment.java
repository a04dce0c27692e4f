// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.ScopedTtl;
import io.scopedttl.report.Report;
import io.scopedttl.support.MiniClusters;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.jspecify.annotations.Nullable;

/** Plans a generated job, and runs it on a cluster. */
final class JobDeployment {
    private static final Map<String, String> SETTINGS =
            Map.of(
                    "restart-strategy.type", "none",
                    "table.exec.mini-batch.allow-latency", "1 s",
                    "table.exec.mini-batch.size", "10",
                    "table.exec.sink.not-null-enforcer", "DROP",
                    "table.exec.sink.require-on-conflict", "false");

    private final StreamExecutionEnvironment env;
    private final StreamStatementSet inserts;

    JobDeployment(JobVersion job, @Nullable Path savepoint) {
        Configuration config = Configuration.fromMap(SETTINGS);
        job.settings.forEach(config::setString);
        if (savepoint != null) {
            config.setString("execution.state-recovery.path", savepoint.toUri().toString());
        }
        env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.loadModule("replayed", new ReplayedTables(savepoint == null ? 0 : 1));
        job.getDefinitions().forEach(tables::executeSql);
        inserts = tables.createStatementSet();
        job.getInserts().forEach(inserts::addInsertSql);
    }

    /** Creates the report in a separate session, because planning mutates the statements. */
    static Report createReport(JobVersion job) {
        return ScopedTtl.report(new JobDeployment(job, null).inserts);
    }

    /**
     * Runs the job until all rows are processed, and returns the path of a savepoint. Throws if the
     * job fails.
     */
    Path runUntilSavepoint(MiniCluster cluster, Path directory) throws Exception {
        inserts.attachAsDataStream();
        JobGraph graph = env.getStreamGraph().getJobGraph();
        JobID id = graph.getJobID();
        MiniClusters.submitJob(cluster, graph);
        CompletableFuture<JobResult> jobResult = cluster.requestJobResult(id);
        while (!jobResult.isDone()) {
            ReplayedTables.SNAPSHOT_PRECEDED_ROWS.set(false);
            CompletableFuture<String> savepoint =
                    cluster.triggerSavepoint(
                            id, directory.toUri().toString(), false, SavepointFormatType.CANONICAL);
            try {
                CompletableFuture.anyOf(savepoint, jobResult).get(2, TimeUnit.MINUTES);
                if (!jobResult.isDone() && !ReplayedTables.SNAPSHOT_PRECEDED_ROWS.get()) {
                    cluster.cancelJob(id).get();
                    jobResult.get();
                    return Path.of(URI.create(savepoint.get()));
                }
            } catch (ExecutionException e) {
                // A task is not running yet, or the job is failing, which the loop condition
                // detects.
                Thread.sleep(20);
            }
        }
        jobResult.get().toJobExecutionResult(getClass().getClassLoader());
        throw new IllegalStateException("Job " + id + " finished before a savepoint completed.");
    }
}
