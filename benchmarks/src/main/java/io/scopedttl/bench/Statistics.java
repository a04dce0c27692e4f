// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.StatUtils;

/** Summary statistics for benchmark results. */
final class Statistics {
    private Statistics() {}

    static double computeMedian(DoubleStream values) {
        return StatUtils.percentile(values.toArray(), 50);
    }

    static double computeGeometricMean(DoubleStream values) {
        return StatUtils.geometricMean(values.toArray());
    }
}
