// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

/**
 * Models a {@code SUM} of doubles up to rounding. The comparison with stock Flink checks the exact
 * value.
 */
final class FloatingPointSumModel implements CallModel {
    private static final double TOLERANCE = 1e-6;

    private double sum;

    @Override
    public void addValue(Object value, int tick) {
        sum += value == null ? 0 : (Double) value;
    }

    @Override
    public void retractValue(Object value, int tick) {
        sum -= value == null ? 0 : (Double) value;
    }

    /**
     * Accepts any result after an infinite value, because the result then depends on the batches.
     */
    @Override
    public boolean acceptResult(Object result, int tick) {
        return !Double.isFinite(sum)
                || Math.abs(sum - (result == null ? 0 : (Double) result)) < TOLERANCE;
    }
}
