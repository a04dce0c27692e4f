// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.usage.OperatorStateStats;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** An operator's metrics, in the group {@value #GROUP}. */
public final class ExpiryMetrics {
    public static final String GROUP = "stateTtl";

    /**
     * The retention in milliseconds, zero for never. From the second input on, the name ends in the
     * input's number.
     */
    public static final String RETENTION = "retentionMs";

    /** The gauge for each option, which is 1 if the operator has the option and 0 if not. */
    public static final Map<Retention.Option, String> OPTIONS =
            Map.of(
                    Retention.Option.EVENT_TIME,
                    "eventTime",
                    Retention.Option.REFRESH_ON_READ,
                    "refreshOnRead",
                    Retention.Option.RETRACT_ON_EXPIRY,
                    "retractOnExpiry");

    /** The text that precedes the retentions in an operator's description. */
    public static final String DESCRIPTION_MARKER = " with state TTL ";

    public static final String EXPIRED = "expiredEntries";
    public static final String LIVE = "liveEntries";
    public static final String IDLE = "idleMsBeforeReuse";

    public static final String LIVE_BYTES = "liveBytes";
    public static final String RETURNED_AFTER_EXPIRY = "returnedAfterExpiry";
    public static final String LOST_RETRACTIONS = "lostRetractions";
    public static final String DROPPED_LATE_ROWS = "droppedLateRows";
    public static final String RESTORED_ROWS = "restoredRows";
    public static final String SKIPPED_KEEP_ALIVES = "skippedKeepAlives";

    /** The group in which a backend may register additional metrics. */
    public final MetricGroup group;

    public final StateLossMetrics lossMetrics;

    /** Null unless the operator expires by event time. */
    public final @Nullable EventTimeMetrics eventTimeMetrics;

    private final String operatorId;
    private final int parallelism;
    private final ExpirySettings settings;
    private final WeightedCounter expiredCounter = new WeightedCounter();
    private final IdleTimeHistogram idleTimeHistogram = new IdleTimeHistogram();

    /**
     * Supplies the number of live entries as counted by heap sweeps. Null on other backends, where
     * the sample estimates live and expired entries.
     */
    private volatile @Nullable LongSupplier sweptLiveEntryCount;

    private long readCount;

    /** Replaced rather than updated, because metric reporters read it on their own threads. */
    private volatile OperatorStateStats stats = new OperatorStateStats();

    public ExpiryMetrics(
            MetricGroup operatorGroup,
            String operatorId,
            int parallelism,
            ExpirySettings settings) {
        this.operatorId = operatorId;
        this.parallelism = parallelism;
        this.settings = settings;
        List<Retention> retentions = settings.getRetentions();
        group = operatorGroup.addGroup(GROUP);
        for (int inputIndex = 0; inputIndex < retentions.size(); inputIndex++) {
            long millis = retentions.get(inputIndex).getTtl().toMillis();
            group.gauge(
                    inputIndex == 0 ? RETENTION : RETENTION + (inputIndex + 1),
                    (Gauge<Long>) () -> millis);
        }
        OPTIONS.forEach((option, name) ->
                group.gauge(name, (Gauge<Integer>) () -> settings.hasOption(option) ? 1 : 0));
        group.counter(EXPIRED, expiredCounter);
        group.histogram(IDLE, idleTimeHistogram);
        lossMetrics = new StateLossMetrics(group, settings);
        eventTimeMetrics =
                settings.hasOption(Retention.Option.EVENT_TIME)
                        ? new EventTimeMetrics(group)
                        : null;
        publishStats(stats);
        group.gauge(LIVE, this::getLiveEntryCount);
        group.gauge(
                LIVE_BYTES,
                () -> stats.parts.stream().mapToLong(inputStats -> inputStats.bytes).sum());
        group.gauge("maxIdleMs", idleTimeHistogram::getMaxMillis);
        group.gauge("sampleBytes", () -> stats.sampleBytes);
        if (settings.getSampling().isEnabled) {
            group.gauge(OperatorStateStats.METRIC, this::readStatsJson);
        }
    }

    private synchronized String readStatsJson() {
        OperatorStateStats latestStats = stats;
        latestStats.reads = ++readCount;
        return latestStats.toJson();
    }

    private long getLiveEntryCount() {
        LongSupplier sweptCount = sweptLiveEntryCount;
        return (sweptCount == null ? 0 : sweptCount.getAsLong())
                + stats.parts.stream()
                        .filter(inputStats -> sweptCount == null || inputStats.retentionMs == 0)
                        .mapToLong(inputStats -> inputStats.entries)
                        .sum();
    }

    public void setLiveEntryCountSupplier(LongSupplier liveEntries) {
        sweptLiveEntryCount = liveEntries;
    }

    /** Records the removal of an expired entry. */
    public void recordExpiredEntry() {
        if (sweptLiveEntryCount != null || !settings.getSampling().isEnabled) {
            expiredCounter.inc();
        }
    }

    public void recordSampledExpirations(double entryCount) {
        if (sweptLiveEntryCount == null) {
            expiredCounter.addWeight(entryCount);
        }
    }

    public void recordIdleTime(long idleMillis, double weight) {
        idleTimeHistogram.update(idleMillis, weight);
    }

    public void publishStats(OperatorStateStats latestStats) {
        latestStats.operatorId = operatorId;
        latestStats.logic = settings.getSampling().logicDigest;
        latestStats.tables = settings.getSampling().tableNames;
        latestStats.refreshOnRead = settings.hasOption(Retention.Option.REFRESH_ON_READ);
        latestStats.parallelism = parallelism;
        if (eventTimeMetrics != null) {
            eventTimeMetrics.copyToStats(latestStats);
        }
        stats = latestStats;
    }
}
