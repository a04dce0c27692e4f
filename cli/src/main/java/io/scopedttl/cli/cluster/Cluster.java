// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.client.deployment.executors.RemoteExecutor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;

/** The session cluster that runs a script's jobs. */
public interface Cluster extends AutoCloseable {
    /**
     * Returns {@code distributionOptions}, overridden by the options that submit jobs to this
     * cluster, and then by the user's options.
     */
    Configuration createClientConfiguration(Map<String, String> distributionOptions)
            throws ExecutionException, InterruptedException;

    @Override
    default void close() {}

    /**
     * Returns a configuration for attached submission over REST. High availability is disabled,
     * because with it the client would look up the distribution's own cluster.
     */
    static Configuration createAttachedRestConfiguration(Map<String, String> distributionOptions) {
        return Configuration.fromMap(distributionOptions)
                .set(HighAvailabilityOptions.HA_MODE, "NONE")
                .set(DeploymentOptions.TARGET, RemoteExecutor.NAME)
                .set(DeploymentOptions.ATTACHED, true);
    }
}
