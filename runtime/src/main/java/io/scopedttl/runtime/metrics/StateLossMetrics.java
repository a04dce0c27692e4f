// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import io.scopedttl.runtime.settings.ExpirySettings;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts records that needed expired state and retractions that found no state, and logs the first
 * of each kind.
 */
public final class StateLossMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(StateLossMetrics.class);

    private final ExpirySettings settings;
    private final WeightedCounter returnedAfterExpiryCounter = new WeightedCounter();
    private final WeightedCounter lostRetractionCounter = new WeightedCounter();
    private final WeightedCounter skippedKeepAliveCounter = new WeightedCounter();

    /**
     * The key already counted for the current record, so that a record counts once however many
     * expired entries it needed.
     */
    private @Nullable Object countedKey;

    StateLossMetrics(MetricGroup group, ExpirySettings settings) {
        this.settings = settings;
        group.counter(ExpiryMetrics.RETURNED_AFTER_EXPIRY, returnedAfterExpiryCounter);
        group.counter(ExpiryMetrics.LOST_RETRACTIONS, lostRetractionCounter);
        group.counter(ExpiryMetrics.SKIPPED_KEEP_ALIVES, skippedKeepAliveCounter);
    }

    public void beginRecord() {
        countedKey = null;
    }

    /**
     * Counts a record that needed expired state. Returns the weight added, which is zero if the
     * record was already counted.
     */
    public double recordAccessAfterExpiry(Object key, double weight) {
        if (key == countedKey || weight == 0) {
            return 0;
        }
        countedKey = key;
        incrementCounter(
                returnedAfterExpiryCounter,
                weight,
                "A record accessed expired state",
                ExpiryMetrics.RETURNED_AFTER_EXPIRY);
        return weight;
    }

    public void recordLostRetraction(double weight) {
        incrementCounter(
                lostRetractionCounter,
                weight,
                "A retraction or delete found no state",
                ExpiryMetrics.LOST_RETRACTIONS);
    }

    public void recordSkippedKeepAlive() {
        incrementCounter(
                skippedKeepAliveCounter,
                1,
                "The rate limit postponed the keep-alives of a key",
                ExpiryMetrics.SKIPPED_KEEP_ALIVES);
    }

    private void incrementCounter(
            WeightedCounter counter, double weight, String description, String metricName) {
        if (counter.getCount() == 0 && weight > 0) {
            LOG.warn(
                    "{} in a {} with the retention {} from {}. This is logged once; the metric {}.{} counts all occurrences.",
                    description,
                    settings.getKind().getNodeNames().get(0),
                    StringUtils.join(settings.getRetentions(), ", "),
                    settings.getSampling().retentionSource,
                    ExpiryMetrics.GROUP,
                    metricName);
        }
        counter.addWeight(weight);
    }
}
