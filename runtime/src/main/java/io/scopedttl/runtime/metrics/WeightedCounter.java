// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import org.apache.flink.metrics.Counter;

/** A counter that adds up weighted samples. */
final class WeightedCounter implements Counter {
    private double count;

    void addWeight(double weight) {
        count += weight;
    }

    @Override
    public void inc() {
        inc(1);
    }

    @Override
    public void inc(long delta) {
        count += (double) delta;
    }

    @Override
    public void dec() {
        inc(-1);
    }

    @Override
    public void dec(long delta) {
        inc(-delta);
    }

    @Override
    public long getCount() {
        return Math.round(count);
    }
}
