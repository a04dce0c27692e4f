// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.PropertyAccessor;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Statistics of a running operator's state since the operator started. A subtask publishes them as
 * JSON in one metric, so the JSON property names are a wire format.
 */
public final class OperatorStateStats {
    public static final String METRIC = "usage";

    private static final int FORMAT = 1;
    private static final ObjectMapper MAPPER =
            new ObjectMapper()
                    .setVisibility(PropertyAccessor.ALL, Visibility.NONE)
                    .setVisibility(PropertyAccessor.CREATOR, Visibility.ANY)
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    @JsonProperty("format")
    public int format = FORMAT;

    /**
     * The number of times the metric has been read, which distinguishes a fresh value from one that
     * Flink has cached.
     */
    @JsonProperty("reads")
    public long reads;

    @JsonProperty("operatorId")
    public String operatorId = "";

    /** A digest of what the operator computes, the same as in a report. */
    @JsonProperty("logic")
    public String logic = "";

    /** The tables that the operator's job reads and writes. */
    @JsonProperty("tables")
    public List<String> tables = List.of();

    /** The number of subtasks whose statistics are merged into this object. */
    @JsonProperty("subtasks")
    public int subtasks = 1;

    @JsonProperty("parallelism")
    public int parallelism = 1;

    /** False until the operator has opened and counted its entries. */
    @JsonProperty("counted")
    public boolean counted;

    /** The sampling duration so far, measured on the operator's clock. */
    @JsonProperty("watchedMs")
    public long watchedMs;

    /** True if the operator restored state from a savepoint or checkpoint. */
    @JsonProperty("restored")
    public boolean restored;

    @JsonProperty("eventTime")
    public boolean eventTime;

    @JsonProperty("refreshOnRead")
    public boolean refreshOnRead;

    @JsonProperty("stalled")
    public boolean stalled;

    @JsonProperty("badTimestamps")
    public long badTimestamps;

    /** The greatest step back in event time between two batches of consecutive rows. */
    @JsonProperty("skewMs")
    public long skewMs;

    @JsonProperty("sampleBytes")
    public long sampleBytes;

    @JsonProperty("parts")
    public List<InputStateStats> parts = new ArrayList<>();

    /**
     * Merges {@code other}, the statistics of another subtask of the same operator, and returns
     * this object.
     */
    public OperatorStateStats mergeSubtask(OperatorStateStats other) {
        subtasks += other.subtasks;
        // Event time advances only in subtasks that receive rows.
        watchedMs =
                eventTime
                        ? Math.max(watchedMs, other.watchedMs)
                        : Math.min(watchedMs, other.watchedMs);
        skewMs = Math.max(skewMs, other.skewMs);
        restored |= other.restored;
        stalled |= other.stalled;
        badTimestamps += other.badTimestamps;
        sampleBytes += other.sampleBytes;
        for (int i = 0; i < Math.min(parts.size(), other.parts.size()); i++) {
            parts.get(i).mergeStats(other.parts.get(i));
        }
        return this;
    }

    /**
     * Parses the subtasks' JSON {@code metrics}, and returns the merged statistics of each
     * operator.
     */
    public static List<OperatorStateStats> aggregateByOperator(Stream<String> metrics) {
        Map<String, OperatorStateStats> statsById = new TreeMap<>();
        metrics.map(OperatorStateStats::fromJson)
                .forEachOrdered(stats ->
                        statsById.merge(stats.operatorId, stats, OperatorStateStats::mergeSubtask));
        return List.copyOf(statsById.values());
    }

    public String toJson() {
        try {
            return MAPPER.writeValueAsString(this);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    public static OperatorStateStats fromJson(String json) {
        try {
            OperatorStateStats stats = MAPPER.readValue(json, OperatorStateStats.class);
            if (stats.format != FORMAT) {
                throw new IllegalArgumentException(
                        "The job runs with a newer scoped-ttl. Use the command of that version.");
            }
            return stats;
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "Not a metric of scoped-ttl: " + e.getOriginalMessage());
        }
    }
}
