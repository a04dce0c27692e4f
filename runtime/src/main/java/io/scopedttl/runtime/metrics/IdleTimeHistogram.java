// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.HistogramStatistics;

/**
 * A histogram of all idle times since the operator started, with four buckets per power of two.
 *
 * <p>Flink's histogram retains only the most recent values, and acquires a lock for each. The rare
 * long idle times determine which TTL the data needs.
 */
final class IdleTimeHistogram implements Histogram {
    private static final int FRACTION_BITS = 2;
    private static final int BUCKETS_PER_POWER = 1 << FRACTION_BITS;

    private final double[] bucketCounts = new double[Long.SIZE * BUCKETS_PER_POWER];
    private long maxMillis;

    @Override
    public void update(long millis) {
        update(millis, 1);
    }

    /** Records a sampled idle time that represents {@code weight} values. */
    void update(long millis, double weight) {
        long value = Math.max(millis, 0);
        int shift = Math.max(0, Long.SIZE - 1 - FRACTION_BITS - Long.numberOfLeadingZeros(value));
        bucketCounts[shift * BUCKETS_PER_POWER + (int) (value >> shift)] += weight;
        if (value > maxMillis) {
            maxMillis = value;
        }
    }

    long getMaxMillis() {
        return maxMillis;
    }

    private static long getUpperBound(int bucket) {
        int shift = Math.max(0, bucket / BUCKETS_PER_POWER - 1);
        return ((bucket - shift * (long) BUCKETS_PER_POWER + 1) << shift) - 1;
    }

    @Override
    public long getCount() {
        return Math.round(Arrays.stream(bucketCounts).sum());
    }

    @Override
    public HistogramStatistics getStatistics() {
        return new Snapshot(bucketCounts.clone(), maxMillis);
    }

    /**
     * Reports each value as its bucket's upper bound, so that a TTL chosen from a quantile is never
     * too short.
     */
    private static final class Snapshot extends HistogramStatistics {
        private final double[] bucketCounts;
        private final long maxMillis;
        private final double totalCount;

        Snapshot(double[] bucketCounts, long maxMillis) {
            this.bucketCounts = bucketCounts;
            this.maxMillis = maxMillis;
            this.totalCount = Arrays.stream(bucketCounts).sum();
        }

        private long getBucketValue(int bucket) {
            return Math.min(getUpperBound(bucket), maxMillis);
        }

        private IntStream streamNonEmptyBuckets() {
            return IntStream.range(0, bucketCounts.length)
                    .filter(bucket -> bucketCounts[bucket] > 0);
        }

        @Override
        public double getQuantile(double quantile) {
            double cumulativeCount = 0;
            for (int bucket : streamNonEmptyBuckets().toArray()) {
                cumulativeCount += bucketCounts[bucket];
                if (cumulativeCount >= quantile * totalCount) {
                    return (double) getBucketValue(bucket);
                }
            }
            return (double) maxMillis;
        }

        @Override
        public long[] getValues() {
            return streamNonEmptyBuckets().mapToLong(this::getBucketValue).toArray();
        }

        @Override
        public int size() {
            return (int) Math.min(totalCount, Integer.MAX_VALUE);
        }

        @Override
        public double getMean() {
            return computeAverage(value -> value);
        }

        @Override
        public double getStdDev() {
            double mean = getMean();
            return Math.sqrt(computeAverage(value -> Math.pow(value - mean, 2)));
        }

        private double computeAverage(DoubleUnaryOperator function) {
            double average = 0;
            for (int bucket : streamNonEmptyBuckets().toArray()) {
                average +=
                        function.applyAsDouble((double) getBucketValue(bucket))
                                * bucketCounts[bucket]
                                / totalCount;
            }
            return average;
        }

        @Override
        public long getMax() {
            return maxMillis;
        }

        @Override
        public long getMin() {
            return (long) getQuantile(0);
        }
    }
}
