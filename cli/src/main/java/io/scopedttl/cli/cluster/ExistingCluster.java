// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import io.scopedttl.cli.rest.ClusterAddress;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** An externally started session cluster, identified by its REST address. */
public final class ExistingCluster implements Cluster {
    private final ClusterAddress restAddress;
    private final Configuration options;

    public ExistingCluster(ClusterAddress restAddress, Map<String, String> flinkOptions) {
        this.restAddress = restAddress;
        options = Configuration.fromMap(flinkOptions);
    }

    @Override
    public Configuration createClientConfiguration(Map<String, String> distributionOptions) {
        Configuration configuration = Cluster.createAttachedRestConfiguration(distributionOptions);
        configuration.addAll(options);
        return Configuration.fromMap(restAddress.applyToOptions(configuration.toMap()));
    }
}
