// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.usage.OperatorStateStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The state statistics of one running job, ordered by source position. */
public final class JobStateStats {
    @JsonProperty("place")
    public final SourcePosition position;

    @JsonProperty("name")
    public final String name;

    @JsonProperty("jobId")
    public final String jobId;

    /** The minimum observation time over the job's operators; over those in event time, if any. */
    @JsonProperty("watchedMs")
    public final long observedMillis;

    @JsonProperty("eventTime")
    public final boolean eventTime;

    /** If the job has both clocks, the observation time in processing time; otherwise null. */
    @JsonProperty("watchedProcessingTimeMs")
    public final @Nullable Long observedProcessingMillis;

    @JsonProperty("restored")
    public final boolean restored;

    @JsonProperty("warnings")
    public final List<String> warnings = new ArrayList<>();

    @JsonProperty("holdings")
    public final List<StateUsageRow> usageRows = new ArrayList<>();

    JobStateStats(JobMeasurement measurement, double maxMissRatio) {
        Job job = measurement.job;
        position = job.getPosition();
        name = job.toString();
        jobId = measurement.jobId;
        OptionalLong eventMillis = findObservedMillis(measurement, true);
        OptionalLong processingMillis = findObservedMillis(measurement, false);
        eventTime = eventMillis.isPresent();
        observedMillis = eventMillis.orElse(processingMillis.orElse(0));
        observedProcessingMillis =
                eventTime && processingMillis.isPresent() ? processingMillis.getAsLong() : null;
        restored = measurement.getAllStats().stream().anyMatch(stats -> stats.restored);
        if (restored) {
            warnings.add(
                    "It has started from a savepoint or checkpoint. Losses and returns count from then, and the size of older state is a rough estimate.");
        }
        for (Operator operator : job.getOperators()) {
            MeasuredState.listStates(measurement, operator)
                    .forEach(measured -> usageRows.add(new StateUsageRow(measured, maxMissRatio)));
            String operatorLabel = operator + " at " + operator.getPosition().orElse(position);
            Optional<OperatorStateStats> stats = measurement.findStats(operator);
            if (stats.isEmpty() && !operator.getStates().isEmpty()) {
                warnings.add(
                        operatorLabel
                                + (JobMeasurement.getMeasuredOperators(job).contains(operator)
                                        ? " has finished"
                                        : " is expired by Flink itself")
                                + ", and is not measured.");
            }
            stats.ifPresent(operatorStats -> addClockWarnings(operatorLabel, operatorStats));
        }
        usageRows.sort(Comparator.comparing(row -> row.position));
    }

    private static OptionalLong findObservedMillis(
            JobMeasurement measurement, boolean isEventTime) {
        return measurement.getAllStats().stream()
                .filter(stats -> stats.eventTime == isEventTime)
                .mapToLong(stats -> stats.watchedMs)
                .min();
    }

    private void addClockWarnings(String operatorLabel, OperatorStateStats stats) {
        if (stats.stalled) {
            warnings.add(
                    "The watermark of " + operatorLabel + " is stalled, so nothing expires there.");
        }
        if (stats.badTimestamps > 0) {
            String count = NumberFormats.formatCount(stats.badTimestamps);
            warnings.add(operatorLabel + " has met " + count + " timestamps from the future.");
        }
    }
}
