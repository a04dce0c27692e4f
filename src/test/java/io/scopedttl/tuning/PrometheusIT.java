// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.ExternalPrograms;
import io.scopedttl.support.RecordedMetrics;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.util.NetUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the shipped alert rules and dashboard in a real Prometheus that scrapes Flink's Prometheus
 * reporter.
 */
class PrometheusIT {
    private static final String HOST = "127.0.0.1";
    private static final Path MONITORING_DIRECTORY =
            Path.of("../../monitoring").toAbsolutePath().normalize();
    private static final String COUNT_QUERY =
            "SELECT /*+ STATE_TTL('%s', EVENT_TIME) */ k, COUNT(*) FROM ev GROUP BY k";

    private final ObjectMapper mapper = new ObjectMapper();
    private int prometheusPort;

    @TempDir Path directory;

    @Test
    void firesAlertForShortRetentionAndReturnsDataForEachPanel() throws Exception {
        Path program = ExternalPrograms.requireExecutable("prometheus");
        try (ClockedJob shortTtlJob = startJob("short", "1h");
                ClockedJob longTtlJob = startJob("enough", "1d");
                NetUtils.Port freePort = NetUtils.getAvailablePort()) {
            // Flink's own server would listen on all interfaces.
            AbstractPrometheusReporter reporter = new AbstractPrometheusReporter() {};
            reporter.open(new MetricConfig());
            RecordedMetrics.replayRegistrations(reporter);
            HTTPServer metricsEndpoint =
                    new HTTPServer(
                            new InetSocketAddress(HOST, 0),
                            (CollectorRegistry) FieldUtils.readField(reporter, "registry", true),
                            true);
            prometheusPort = freePort.getPort();
            Process prometheus = startPrometheus(program, metricsEndpoint.getPort());
            try {
                while (runQuery("count_over_time(up[1m]) > 2").isEmpty()) {
                    assertThat(prometheus.isAlive())
                            .as(Files.readString(directory.resolve("log")))
                            .isTrue();
                    Thread.sleep(100);
                }
                assertThat(runQuery("ALERTS")).isEmpty();
                for (ClockedJob job : List.of(shortTtlJob, longTtlJob)) {
                    job.setEventTime(Duration.ofHours(2))
                            .sendWatermark()
                            .insertRow("ev", 2, "a", 1)
                            .collectChanges();
                }
                while (runQuery("ALERTS").isEmpty()) {
                    Thread.sleep(100);
                }

                JsonNode firing = runQuery("ALERTS{alertstate='firing'}");
                assertThat(firing.findValuesAsText("alertname"))
                        .containsExactly("StateTtlTooShort");
                assertThat(firing.findValuesAsText("job_name")).containsExactly("short");
                assertThat(fetchApiData("rules").findValuesAsText("health"))
                        .hasSize(4)
                        .containsOnly("ok");
                for (String panelQuery :
                        mapper.readTree(MONITORING_DIRECTORY.resolve("dashboard.json").toFile())
                                .findValuesAsText("expr")) {
                    String query =
                            panelQuery.replace("$job", "short").replace("$__rate_interval", "1m");
                    assertThat(runQuery(query)).as(panelQuery).isNotEmpty();
                }
            } finally {
                prometheus.destroyForcibly().waitFor();
                metricsEndpoint.stop();
            }
        }
    }

    private static ClockedJob startJob(String name, String retention) throws Exception {
        ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .withEventTime()
                        .setOption("pipeline.name", name)
                        .startQuery(COUNT_QUERY.formatted(retention));
        job.setEventTime(Duration.ZERO).insertRow("ev", 1, "a", 1).sendWatermark().collectChanges();
        return job;
    }

    private Process startPrometheus(Path program, int metricsEndpoint) throws IOException {
        Path config =
                Files.writeString(
                        directory.resolve("prometheus.yml"),
                        """
                        global: {scrape_interval: 200ms, evaluation_interval: 200ms}
                        rule_files: ['%s']
                        scrape_configs: [{job_name: flink, static_configs: [{targets: ['%s:%d']}]}]
                        """
                                .formatted(
                                        MONITORING_DIRECTORY.resolve("alerts.yml"),
                                        HOST,
                                        metricsEndpoint));
        return new ProcessBuilder(
                        program.toString(),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + HOST + ":" + prometheusPort)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    /** Returns the result of {@code expression}, or a missing node until Prometheus has started. */
    private JsonNode runQuery(String expression) {
        try {
            return fetchApiData("query?query=" + URLEncoder.encode(expression, UTF_8))
                    .path("result");
        } catch (IOException unavailable) {
            return mapper.missingNode();
        }
    }

    private JsonNode fetchApiData(String path) throws IOException {
        return mapper.readTree(
                        URI.create("http://" + HOST + ":" + prometheusPort + "/api/v1/" + path)
                                .toURL())
                .path("data");
    }
}
