// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.fix.FileChangeWriter;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.offline.ScriptFixer;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.support.TableEnvironments;
import io.scopedttl.support.TopicCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.api.EnvironmentSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the jobs of examples/warehouse without a TTL on stock Flink, adds hints, and continues from
 * the savepoints for two weeks of a controlled clock.
 */
class WarehouseIT {
    private static final Path EXAMPLE_DIRECTORY = Path.of("../../examples/warehouse");

    private static final int DAYS_WITHOUT_TTL = 2;
    private static final int DAYS_WITH_HINTS = 14;

    /** Exceeds the period of the cleanup timer, which runs on the system clock. */
    private static final long CLEANUP_WAIT_MILLIS = 1200;

    private record Layer(String script, List<String> inputTopics) {}

    private static final List<Layer> LAYERS =
            List.of(
                    new Layer("1-deduplicate.sql", List.of("raw-page-views", "raw-order-events")),
                    new Layer("2-enrich.sql", List.of("orders", "products")),
                    new Layer("3-aggregate.sql", List.of("page-views", "sales")));

    @TempDir Path scriptDirectory;
    @TempDir Path stateDirectory;

    private final ShopEvents events = new ShopEvents();
    private final Map<Layer, JobID> jobs = new HashMap<>();

    /** The size in bytes of each layer's state at the end of each day. */
    private final Map<Layer, List<Long>> stateSizes = new LinkedHashMap<>();

    private int step;

    @Test
    void boundsStateAndRetainsResultsWithHints() throws Exception {
        writeHintedScripts();
        try (TopicCluster cluster = new TopicCluster(stateDirectory)) {
            for (Layer layer : LAYERS) {
                jobs.put(
                        layer,
                        cluster.startJob(
                                EXAMPLE_DIRECTORY.resolve(layer.script()),
                                TableEnvironments.createBaselineSettings(),
                                Map.of()));
            }
            runDays(cluster, DAYS_WITHOUT_TTL);
            for (Layer layer : LAYERS) {
                Map<String, String> options =
                        Map.of(
                                "execution.state-recovery.path",
                                cluster.stopWithSavepoint(jobs.get(layer)));
                jobs.put(
                        layer,
                        cluster.startJob(
                                scriptDirectory.resolve(layer.script()),
                                EnvironmentSettings.inStreamingMode(),
                                options));
            }
            runDays(cluster, DAYS_WITH_HINTS);

            stateSizes.forEach((layer, sizes) ->
                    System.out.println(layer.script() + ", state in bytes by day: " + sizes));
            assertBatchResults(cluster);
        }
        stateSizes.forEach(WarehouseIT::assertLevelStateSize);
    }

    /** Writes the scripts as one {@code check --fix} leaves them. */
    private void writeHintedScripts() throws IOException {
        List<Path> scripts = new ArrayList<>();
        for (Layer layer : LAYERS) {
            scripts.add(
                    Files.copy(
                            EXAMPLE_DIRECTORY.resolve(layer.script()),
                            scriptDirectory.resolve(layer.script())));
        }
        OfflinePlanner planner = new OfflinePlanner();
        FileChangeWriter.writeChanges(
                new ScriptFixer(planner, UnaryOperator.identity())
                        .computeFixes(scripts, (_, _) -> {})
                        .getChanges());

        Report report = planner.createReportWithFailures(scripts);
        assertThat(report.findings()).isEmpty();
        List<String> permanentStates = new ArrayList<>();
        for (Job job : report.jobs()) {
            for (Operator operator : job.getOperators()) {
                for (int input = 0; input < operator.getStates().size(); input++) {
                    if (operator.getStates().get(input).getEffectiveRetention().isNever()) {
                        permanentStates.add(job.formatStateName(operator, input));
                    }
                }
            }
        }
        assertThat(permanentStates)
                .containsExactly("ChangelogNormalize of products", "Join, input 2 of products");
    }

    private void runDays(TopicCluster cluster, int dayCount) throws Exception {
        for (int day = 0; day < dayCount; day++) {
            for (int i = 0; i < ShopEvents.STEPS_PER_DAY; i++) {
                cluster.setClock(ShopEvents.getTime(step + 1).toInstant(ZoneOffset.UTC));
                events.writeStep(step++, cluster);
                for (Layer layer : LAYERS) {
                    cluster.drainJob(jobs.get(layer), layer.inputTopics());
                }
            }
            Thread.sleep(CLEANUP_WAIT_MILLIS);
            for (Layer layer : LAYERS) {
                stateSizes
                        .computeIfAbsent(layer, key -> new ArrayList<>())
                        .add(cluster.getStateSizeBytes(jobs.get(layer)));
            }
        }
    }

    private static void assertBatchResults(TopicCluster cluster) throws Exception {
        int dayCount = DAYS_WITHOUT_TTL + DAYS_WITH_HINTS;
        BatchResults expected = new BatchResults(cluster);
        assertThat(cluster.getTopic("daily-visitors").getCompactedRows(1))
                .hasSize(dayCount)
                .containsExactlyInAnyOrderElementsOf(expected.computeDailyVisitors());
        assertThat(cluster.getTopic("hourly-top-categories").getCompactedRows(2))
                .hasSize(dayCount * 24 * 3)
                .containsExactlyInAnyOrderElementsOf(expected.computeHourlyTopCategories());
    }

    /** Without expiry, the state would grow by 45% between the two periods compared. */
    private static void assertLevelStateSize(Layer layer, List<Long> sizes) {
        long earlierPeak = Collections.max(sizes.subList(sizes.size() - 9, sizes.size() - 5));
        assertThat(sizes.subList(sizes.size() - 4, sizes.size()))
                .as("state sizes of %s in the last four days of %s", layer.script(), sizes)
                .allMatch(size -> size < 1.2 * earlierPeak);
    }
}
