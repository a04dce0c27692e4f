// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.MiniClusters;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/**
 * Runs {@link FaultInjection} in a JVM with a small heap. The system properties {@code
 * faults.seed}, {@code faults.count}, {@code faults.minutes} and {@code faults.stock} set its
 * arguments, and {@code faults.flink} selects the Flink version.
 */
class FaultInjectionIT {
    /**
     * Seed 47 restores RocksDB while it has a compaction pending, seed 96 expires state while
     * RocksDB stops writes, seed 279 has refresh records before a slow sink and unaligned
     * checkpoints, seed 1013 uses the heap, and seed 3070 has mini-batches and a memory budget of 8
     * kB. Choose them again after a change to {@link ScenarioGenerator}.
     */
    private static final String DEFAULT_SEEDS = "47,96,279,1013,3070";

    /**
     * An upper bound only: {@link FaultInjection} has shorter timeouts, which print diagnostics.
     */
    private static final Duration TIMEOUT_PER_SCENARIO = Duration.ofMinutes(10);

    @AutoClose private final Testbed testbed = new Testbed();

    @Test
    void keepsResultsCorrectUnderFaults() throws Exception {
        runScenarios(System.getProperty("faults.flink", SupportedFlinkVersions.NEWEST));
    }

    @Test
    @Tag("full")
    @DisabledIfSystemProperty(named = "faults.flink", matches = ".+")
    void keepsResultsCorrectUnderFaultsOnOldestFlinkVersion() throws Exception {
        runScenarios(SupportedFlinkVersions.OLDEST);
    }

    private void runScenarios(String flinkVersion) throws Exception {
        String seeds = System.getProperty("faults.seed", DEFAULT_SEEDS);
        int count = Integer.getInteger("faults.count", 1);
        int minutes = Integer.getInteger("faults.minutes", 0);
        List<String> arguments =
                List.of(
                        "seed=" + seeds,
                        "count=" + count,
                        "minutes=" + minutes,
                        "stock=" + Boolean.getBoolean("faults.stock"));
        testbed.setMaxHeap("384m");
        ChildProcess program =
                new Distribution(testbed, flinkVersion)
                        .withPluginInLib()
                        .startJava(
                                List.of(
                                        Jars.getCodeSource(FaultInjection.class),
                                        Jars.getCodeSource(MiniClusters.class)),
                                FaultInjection.class.getName(),
                                arguments);
        Duration timeout =
                TIMEOUT_PER_SCENARIO
                        .multipliedBy(count)
                        .plusMinutes(minutes)
                        .multipliedBy(seeds.split(",", -1).length);

        assertThat(program.process().waitFor(timeout)).as(program.readOutput()).isTrue();
        String output = program.awaitSuccess();
        // Background maintenance logs its failures and does not fail the job.
        assertThat(output).doesNotContain(OutOfMemoryError.class.getName());
        output.lines().filter(line -> line.contains("scenarios on Flink")).forEach(IO::println);
    }
}
