// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import io.scopedttl.usage.OperatorStateStats;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A metric reporter that records the metrics of the jobs running in this JVM. */
public final class RecordedMetrics implements MetricReporterFactory, MetricReporter {
    private static final Map<Metric, MetricRegistration> METRICS = new ConcurrentHashMap<>();

    private record MetricRegistration(MetricGroup group, String name) {
        boolean belongsToJob(JobID job) {
            return job.toString().equals(group.getAllVariables().get("<job_id>"));
        }
    }

    static Configuration createClusterOptions() {
        return Configuration.fromMap(
                Map.of("metrics.reporter.test.factory.class", RecordedMetrics.class.getName()));
    }

    /**
     * Returns the names of the per-state metrics of {@code job}, such as {@code
     * accState.valueStateGetLatency}.
     */
    static Set<String> getStateMetricNames(JobID job) {
        Set<String> metricNames = new TreeSet<>();
        METRICS.forEach((metric, registration) -> {
            Map<String, String> scope = registration.group.getAllVariables();
            if (registration.belongsToJob(job) && scope.containsKey("<state_name>")) {
                metricNames.add(scope.get("<state_name>") + "." + registration.name);
            }
        });
        return metricNames;
    }

    /** Returns the number of state accesses of {@code job} whose latency Flink has sampled. */
    static long getSampledAccessCount(JobID job) {
        return METRICS.entrySet().stream()
                .filter(entry ->
                        entry.getValue().belongsToJob(job)
                                && entry.getValue().name.endsWith("Latency"))
                .mapToLong(entry ->
                        entry.getKey() instanceof Histogram histogram ? histogram.getCount() : 0)
                .sum();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        METRICS.put(metric, new MetricRegistration(group, name));
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        METRICS.remove(metric);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}

    /** Returns the sum of the counter or gauge {@code name} over the operators of {@code job}. */
    static long getMetricSum(JobID job, String name) {
        return findMetrics(job, name)
                .mapToLong(metric ->
                        metric instanceof Counter counter
                                ? counter.getCount()
                                : (Long) ((Gauge<?>) metric).getValue())
                .sum();
    }

    static List<OperatorStateStats> getStateStats(JobID job) {
        return OperatorStateStats.aggregateByOperator(
                findMetrics(job, OperatorStateStats.METRIC)
                        .map(metric -> (String) ((Gauge<?>) metric).getValue()));
    }

    private static Stream<Metric> findMetrics(JobID job, String name) {
        return METRICS.entrySet().stream()
                .filter(entry ->
                        entry.getValue().name.equals(name) && entry.getValue().belongsToJob(job))
                .map(Map.Entry::getKey);
    }

    /** Registers all current metrics with {@code reporter}. */
    public static void replayRegistrations(MetricReporter reporter) {
        METRICS.forEach((metric, registration) ->
                reporter.notifyOfAddedMetric(metric, registration.name, registration.group));
    }
}
