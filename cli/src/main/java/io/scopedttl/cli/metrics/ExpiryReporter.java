// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.metrics;

import static java.util.stream.Collectors.flatMapping;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.usage.OperatorStateStats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;

/**
 * Collects the {@link ExpiryMetrics} of an embedded cluster, and retains them after their jobs
 * terminate.
 */
public final class ExpiryReporter implements MetricReporter {
    private static final String ID_PROPERTY = "id";

    /**
     * The reporters by id. Flink creates a reporter from options, which can hold an id but not an
     * instance.
     */
    private static final Map<String, ExpiryReporter> PENDING_REPORTERS = new ConcurrentHashMap<>();

    private final Map<String, OperatorMetrics> operators = new LinkedHashMap<>();

    /** Returns to Flink the pending reporter whose ID is in the reporter's properties. */
    public static final class Factory implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties properties) {
            return Objects.requireNonNull(
                    PENDING_REPORTERS.remove(properties.getProperty(ID_PROPERTY)));
        }
    }

    /** Registers this instance as a metric reporter in {@code clusterConfiguration}. */
    public void registerIn(Configuration clusterConfiguration) {
        String id = UUID.randomUUID().toString();
        PENDING_REPORTERS.put(id, this);
        MetricOptions.forReporter(clusterConfiguration, "scoped-ttl")
                .set(MetricOptions.REPORTER_FACTORY_CLASS, Factory.class.getName())
                .setString(ID_PROPERTY, id);
    }

    public Map<String, List<OperatorStateStats>> getStatsByJob() {
        return getOperators().stream()
                .collect(
                        groupingBy(
                                operator -> operator.jobId,
                                LinkedHashMap::new,
                                flatMapping(
                                        operator -> operator.getStateStats().stream(), toList())));
    }

    public synchronized List<OperatorMetrics> getOperators() {
        return new ArrayList<>(operators.values());
    }

    @Override
    public synchronized void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (isExpiryGroup(group)) {
            String jobId = getScopeVariable(group, ScopeFormat.SCOPE_JOB_ID);
            String id = jobId + getScopeVariable(group, ScopeFormat.SCOPE_OPERATOR_ID);
            String operatorName = getScopeVariable(group, ScopeFormat.SCOPE_OPERATOR_NAME);
            String subtask = getScopeVariable(group, ScopeFormat.SCOPE_TASK_SUBTASK_INDEX);
            operators
                    .computeIfAbsent(id, _ -> new OperatorMetrics(jobId, operatorName))
                    .putMetric(name, subtask, metric);
        }
    }

    /**
     * Replaces a removed gauge with its last value, because the gauge references the operator's
     * state.
     */
    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        if (isExpiryGroup(group) && metric instanceof Gauge<?> gauge) {
            Object lastValue = gauge.getValue();
            notifyOfAddedMetric((Gauge<Object>) () -> lastValue, name, group);
        }
    }

    private static boolean isExpiryGroup(MetricGroup group) {
        String[] scope = group.getScopeComponents();
        return scope.length > 0 && scope[scope.length - 1].equals(ExpiryMetrics.GROUP);
    }

    private static String getScopeVariable(MetricGroup group, String name) {
        return group.getAllVariables().getOrDefault(name, "");
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}
