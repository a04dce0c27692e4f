// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.report.Operator;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.script.UserErrorException;
import io.scopedttl.usage.OperatorStateStats;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.IterableUtils;

/** A job on a cluster, as reported by Flink's REST API. */
public final class RemoteJob {
    private static final Duration METRICS_TIMEOUT = Duration.ofSeconds(45);
    private static final long POLL_INTERVAL_MILLIS = 400;
    private static final int METRICS_PER_REQUEST = 20;
    private static final String METRIC_SUFFIX =
            "." + ExpiryMetrics.GROUP + "." + OperatorStateStats.METRIC;

    public final String id;
    public final JobStatus status;

    private final FlinkRestClient restClient;
    private final JsonNode details;

    public RemoteJob(FlinkRestClient restClient, String id)
            throws IOException, InterruptedException {
        this.restClient = restClient;
        this.id = id;
        details = restClient.getJson("/jobs/" + id);
        // The status is fetched separately, because the status in {@code details} may be stale by
        // several seconds.
        status =
                JobStatus.valueOf(
                        restClient.getJson("/jobs/" + id + "/status").path("status").asText());
    }

    public static List<String> listJobIds(FlinkRestClient restClient)
            throws IOException, InterruptedException {
        return restClient.getJson("/jobs/overview").path("jobs").findValuesAsText("jid");
    }

    public boolean isTerminated() {
        return status.isTerminalState();
    }

    public String fetchParallelism() throws IOException, InterruptedException {
        return String.valueOf(
                Math.max(
                        1,
                        restClient
                                .getJson("/jobs/" + id + "/config")
                                .path("execution-config")
                                .path("job-parallelism")
                                .asInt()));
    }

    /**
     * Returns true if this job has the IDs of all keyed {@code operators}. A keyed operator is the
     * head of its chain, so its ID equals the vertex ID.
     */
    public boolean hasOperators(List<Operator> operators) {
        List<String> vertices = details.path("vertices").findValuesAsText("id");
        return operators.stream()
                .map(operator -> operator.getSignature().getOperatorIds())
                .noneMatch(ids -> Collections.disjoint(ids, vertices));
    }

    public Set<String> getFinishedVertexIds() {
        return IterableUtils.toStream(details.path("vertices"))
                .filter(vertex -> vertex.path("status").asText().equals("FINISHED"))
                .map(vertex -> vertex.path("id").asText())
                .collect(toSet());
    }

    public boolean isHinted() {
        return !getHintedVertexIds().isEmpty();
    }

    private List<String> getHintedVertexIds() {
        return IterableUtils.toStream(details.path("plan").path("nodes"))
                .filter(node ->
                        node.path("description")
                                .asText()
                                .contains(ExpiryMetrics.DESCRIPTION_MARKER))
                .map(node -> node.path("id").asText())
                .filter(vertex -> !getFinishedVertexIds().contains(vertex))
                .toList();
    }

    /**
     * Polls the metrics until every value has changed and all subtasks have reported. Flink serves
     * metrics from a cache that it refreshes only after a request.
     */
    public List<OperatorStateStats> pollOperatorStats() throws IOException, InterruptedException {
        Deadline deadline = Deadline.fromNow(METRICS_TIMEOUT);
        Map<String, String> initialValues = fetchMetrics();
        Map<String, String> previousValues = Map.of();
        while (true) {
            Thread.sleep(POLL_INTERVAL_MILLIS);
            Map<String, String> values = fetchMetrics();
            List<OperatorStateStats> operatorStats =
                    OperatorStateStats.aggregateByOperator(values.values().stream());
            boolean isComplete =
                    !operatorStats.isEmpty()
                            && values.keySet().equals(previousValues.keySet())
                            && operatorStats.stream()
                                    .allMatch(stats -> stats.subtasks == stats.parallelism)
                            && Collections.disjoint(values.entrySet(), initialValues.entrySet())
                            && areAllCounted(values);
            if (isComplete || (operatorStats.isEmpty() && !deadline.hasTimeLeft())) {
                return operatorStats;
            }
            if (!deadline.hasTimeLeft() || new RemoteJob(restClient, id).isTerminated()) {
                throw new UserErrorException(
                        "Job "
                                + id
                                + " is "
                                + new RemoteJob(restClient, id).status
                                + ", and not all of its subtasks report. Try again once all are running.");
            }
            previousValues = values;
        }
    }

    private Map<String, String> fetchMetrics() throws IOException, InterruptedException {
        Map<String, String> values = new HashMap<>();
        for (String vertex : getHintedVertexIds()) {
            String path = "/jobs/" + id + "/vertices/" + vertex + "/metrics";
            List<String> names =
                    restClient.getJson(path).findValuesAsText("id").stream()
                            .filter(name -> name.endsWith(METRIC_SUFFIX))
                            .map(name -> URLEncoder.encode(name, UTF_8))
                            .toList();
            for (int start = 0; start < names.size(); start += METRICS_PER_REQUEST) {
                int end = Math.min(names.size(), start + METRICS_PER_REQUEST);
                String query = "?get=" + String.join(",", names.subList(start, end));
                for (JsonNode metric : restClient.getJson(path + query)) {
                    values.put(vertex + metric.path("id").asText(), metric.path("value").asText());
                }
            }
        }
        return values;
    }

    private static boolean areAllCounted(Map<String, String> values) {
        return values.values().stream().allMatch(json -> OperatorStateStats.fromJson(json).counted);
    }
}
