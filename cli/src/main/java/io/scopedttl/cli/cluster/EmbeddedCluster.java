// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import io.scopedttl.cli.metrics.ExpiryReporter;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * A session cluster in this process, on loopback. All of a script's jobs share it, so that {@code
 * SHOW JOBS} and {@code STOP JOB} find them.
 */
public final class EmbeddedCluster implements Cluster {
    private static final String LOOPBACK_ADDRESS = "127.0.0.1";
    private static final int DEFAULT_SLOT_COUNT = 32;
    private static final MemorySize MANAGED_MEMORY_PER_SLOT = MemorySize.ofMebiBytes(128);
    private static final Duration SLOT_TIMEOUT = Duration.ofSeconds(30);
    private static final long SHUTDOWN_TIMEOUT_SECONDS = 10;

    private final Configuration options;
    private final MiniCluster cluster;

    public EmbeddedCluster(Map<String, String> flinkOptions, ExpiryReporter metrics)
            throws Exception {
        options = Configuration.fromMap(flinkOptions);
        int slotCount = options.get(TaskManagerOptions.NUM_TASK_SLOTS, DEFAULT_SLOT_COUNT);
        Configuration configuration = createLoopbackConfiguration();
        // This is a limit, not an allocation: only the slots in use allocate managed memory.
        configuration.set(
                TaskManagerOptions.MANAGED_MEMORY_SIZE,
                MANAGED_MEMORY_PER_SLOT.multiply(slotCount));
        // The slot count is fixed, so a job that needs more slots should time out early.
        configuration.set(JobManagerOptions.SLOT_REQUEST_TIMEOUT, SLOT_TIMEOUT);
        metrics.registerIn(configuration);
        configuration.addAll(options);
        cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(configuration)
                                .setNumSlotsPerTaskManager(slotCount)
                                .build());
        cluster.start();
    }

    private static Configuration createLoopbackConfiguration() {
        Configuration configuration = new Configuration();
        List.of(
                        RestOptions.ADDRESS,
                        RestOptions.BIND_ADDRESS,
                        JobManagerOptions.ADDRESS,
                        JobManagerOptions.BIND_HOST,
                        TaskManagerOptions.HOST,
                        TaskManagerOptions.BIND_HOST)
                .forEach(address -> configuration.set(address, LOOPBACK_ADDRESS));
        return configuration.set(RestOptions.BIND_PORT, "0");
    }

    @Override
    public Configuration createClientConfiguration(Map<String, String> distributionOptions)
            throws ExecutionException, InterruptedException {
        URI restAddress = cluster.getRestAddress().get();
        // A script that sets the execution target to 'local' starts its own clusters with these
        // options.
        Configuration configuration =
                Cluster.createAttachedRestConfiguration(distributionOptions)
                        .set(SecurityOptions.SSL_REST_ENABLED, false);
        configuration.addAll(createLoopbackConfiguration());
        configuration.addAll(options);
        return configuration.set(
                RestOptions.PORT, options.get(RestOptions.PORT, restAddress.getPort()));
    }

    @Override
    public void close() {
        cluster.closeAsync()
                .completeOnTimeout(null, SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
