// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.it.harness.Testbed;
import io.scopedttl.support.MiniClusters;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.util.Reference;

/** A cluster on loopback in this JVM, whose TaskManagers exchange rows over the network. */
final class FaultCluster implements AutoCloseable {
    private static final int TASK_MANAGER_COUNT = 2;
    private static final int SLOTS_PER_TASK_MANAGER = 2;
    static final int SLOT_COUNT = TASK_MANAGER_COUNT * SLOTS_PER_TASK_MANAGER;

    /** The timeout of a cancel, and of the shutdown of a TaskManager, which cancels its tasks. */
    static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(90);

    /** Shared by all clusters, because each instance loads its classes again. */
    private static final RpcSystem RPC_SYSTEM = RpcSystem.load();

    private final MiniCluster miniCluster;
    private int killCount;

    FaultCluster(int managedMegabytesPerSlot, Path temporaryDirectory) throws Exception {
        Configuration config = new Configuration();
        config.setString("rest.address", Testbed.HOST);
        config.setString("io.tmp.dirs", temporaryDirectory.toString());
        config.setString("web.tmpdir", temporaryDirectory.toString());
        config.setString(
                "taskmanager.memory.managed.size",
                managedMegabytesPerSlot * SLOTS_PER_TASK_MANAGER + " mb");
        config.setString("taskmanager.memory.network.min", "16 mb");
        config.setString("taskmanager.memory.network.max", "16 mb");
        // FailureHistory needs each failure, and no cached response.
        config.setString("web.exception-history-size", "1000");
        config.setString("web.refresh-interval", "1");
        // A long pause on a loaded machine must not count as a failure.
        config.setString("heartbeat.timeout", "600000");
        config.setString("pekko.ask.timeout", "10 min");
        config.setString("taskmanager.network.request-backoff.max", "120000");
        miniCluster =
                new MiniCluster(
                        MiniClusters.createClusterConfiguration(
                                config, TASK_MANAGER_COUNT, SLOTS_PER_TASK_MANAGER),
                        () -> Reference.borrowed(RPC_SYSTEM));
        miniCluster.start();
    }

    MiniCluster getMiniCluster() {
        return miniCluster;
    }

    int getKillCount() {
        return killCount;
    }

    /** Terminates the oldest TaskManager, and starts a new one. */
    void replaceTaskManager() throws Exception {
        // A terminated TaskManager keeps its index.
        miniCluster
                .terminateTaskManager(killCount++)
                .get(CANCEL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        miniCluster.startTaskManager();
    }

    /** Returns false if a TaskManager has not yet registered, or has ended by a fatal error. */
    boolean hasAllTaskManagers() throws Exception {
        return miniCluster.requestClusterOverview().get().getNumTaskManagersConnected()
                == TASK_MANAGER_COUNT;
    }

    @Override
    public void close() throws Exception {
        miniCluster.closeAsync().get(CANCEL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }
}
