// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.metrics;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.usage.OperatorStateStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.Metric;

/** The {@link ExpiryMetrics} of one operator, aggregated over its subtasks. */
public final class OperatorMetrics {
    final String jobId;
    private final String name;
    private final Map<String, Map<String, Metric>> byNameAndSubtask = new TreeMap<>();

    OperatorMetrics(String jobId, String name) {
        this.jobId = jobId;
        this.name = name;
    }

    String getName() {
        return name;
    }

    /**
     * Records {@code metric} for {@code subtask}, replacing that of an earlier execution attempt.
     */
    synchronized void putMetric(String metricName, String subtask, Metric metric) {
        byNameAndSubtask.computeIfAbsent(metricName, _ -> new HashMap<>()).put(subtask, metric);
    }

    /** Returns the retention of each input. */
    synchronized List<Retention> getRetentions() {
        List<Retention.Option> options =
                ExpiryMetrics.OPTIONS.entrySet().stream()
                        .filter(option -> sumMetric(option.getValue()).orElse(0) > 0)
                        .map(Map.Entry::getKey)
                        .toList();
        return byNameAndSubtask.keySet().stream()
                .filter(metric -> metric.startsWith(ExpiryMetrics.RETENTION))
                .flatMap(metric -> getSubtaskMetrics(metric).limit(1))
                .map(metric ->
                        Retention.ofMillis(getLongValue(metric)).withOptionsIfExpiring(options))
                .toList();
    }

    /** Returns the sum of {@code metric} over all subtasks, or empty if no subtask reports it. */
    synchronized OptionalLong sumMetric(String metric) {
        return getSubtaskMetrics(metric).mapToLong(OperatorMetrics::getLongValue).reduce(Long::sum);
    }

    /**
     * Returns the maximum over all subtasks of the idle time at {@code quantile}, because Flink's
     * histograms cannot be merged.
     */
    synchronized OptionalLong getIdleMillis(double quantile) {
        return getSubtaskMetrics(ExpiryMetrics.IDLE)
                .map(metric -> ((Histogram) metric).getStatistics())
                .filter(statistics -> statistics.size() > 0)
                .mapToLong(statistics -> (long) statistics.getQuantile(quantile))
                .max();
    }

    synchronized Optional<OperatorStateStats> getStateStats() {
        return OperatorStateStats.aggregateByOperator(
                        getSubtaskMetrics(OperatorStateStats.METRIC)
                                .map(metric -> String.valueOf(((Gauge<?>) metric).getValue())))
                .stream()
                .findFirst();
    }

    private Stream<Metric> getSubtaskMetrics(String metric) {
        return byNameAndSubtask.getOrDefault(metric, Map.of()).values().stream();
    }

    private static long getLongValue(Metric metric) {
        return metric instanceof Counter counter
                ? counter.getCount()
                : ((Number) ((Gauge<?>) metric).getValue()).longValue();
    }
}
