// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.ExceptionUtils;

/** Starts Flink clusters in this JVM, bound to the loopback address. */
public final class MiniClusters {
    public static final String LOOPBACK_ADDRESS = "127.0.0.1";

    private MiniClusters() {}

    /**
     * Returns the configuration of a cluster on random loopback ports, with {@code slotCount} slots
     * per TaskManager.
     */
    public static MiniClusterConfiguration createClusterConfiguration(
            Configuration config, int taskManagerCount, int slotCount) {
        config.setString("rest.bind-address", LOOPBACK_ADDRESS);
        return new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LOOPBACK_ADDRESS)
                .withRandomPorts()
                .setNumTaskManagers(taskManagerCount)
                .setNumSlotsPerTaskManager(slotCount)
                .build();
    }

    public static MiniCluster startCluster(Configuration config, int slotCount) {
        MiniCluster cluster = new MiniCluster(createClusterConfiguration(config, 1, slotCount));
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        return cluster;
    }

    public static void submitJob(MiniCluster cluster, JobGraph graph) throws Exception {
        // The parameter type of submitJob is JobGraph in Flink 1.20, and ExecutionPlan from 2.0.
        ((Future<?>) MethodUtils.invokeMethod(cluster, "submitJob", graph)).get();
    }

    /**
     * Waits for {@code inputEmitted}, and then for a checkpoint. Throws the job's failure, if it
     * has one.
     */
    static void checkpointAfter(CompletableFuture<?> inputEmitted, MiniCluster cluster, JobID jobId)
            throws Exception {
        CompletableFuture<?> jobResult = cluster.requestJobResult(jobId);
        CompletableFuture.anyOf(inputEmitted, jobResult).get(2, TimeUnit.MINUTES);
        while (!jobResult.isDone()) {
            try {
                // If the job fails meanwhile, the checkpoint never completes.
                CompletableFuture.anyOf(cluster.triggerCheckpoint(jobId), jobResult)
                        .get(2, TimeUnit.MINUTES);
                if (!jobResult.isDone()) {
                    return;
                }
            } catch (ExecutionException e) {
                // A task is not running yet, or the job is failing, which the loop condition
                // detects.
                if (ExceptionUtils.findThrowable(e, CheckpointException.class).isEmpty()) {
                    jobResult.get(1, TimeUnit.MINUTES);
                }
                Thread.sleep(10);
            }
        }
        cluster.requestJobResult(jobId)
                .get()
                .toJobExecutionResult(MiniClusters.class.getClassLoader());
    }
}
