// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.Comparator;

/** Models {@code MAX} or {@code MIN}. */
final class MinMaxModel extends ExpiringValuesModel {
    private final Comparator<Long> order;
    final boolean supportsRetraction;

    /**
     * {@code supportsRetraction} is false for monotonically increasing input, where Flink omits
     * retraction.
     */
    MinMaxModel(Comparator<Long> order, boolean supportsRetraction, ExpiryTimeline timeline) {
        super(timeline);
        this.order = order;
        this.supportsRetraction = supportsRetraction;
    }

    @Override
    public void retractValue(Object value, int tick) {
        if (supportsRetraction) {
            super.retractValue(value, tick);
        }
    }

    /** A value that is the result between two rows of a tick is refreshed like any other result. */
    @Override
    void afterRetract(Long retracted, int tick) {
        storedValues.stream()
                .filter(value -> mayBeResult(value, tick))
                .forEach(value -> recordAccess(value, tick));
    }

    @Override
    boolean isValidResult(Long result, int tick) {
        boolean allowed = mayBeResult(result, tick);
        setCurrentResult(result, tick);
        return allowed;
    }

    private boolean mayBeResult(Long result, int tick) {
        return (result == null || storedValues.contains(result) && !mustBeExpired(result, tick))
                && storedValues.stream()
                        .allMatch(value ->
                                possiblyRemovedValues.contains(value)
                                        || mayBeExpired(value, tick)
                                        || result != null && order.compare(result, value) >= 0);
    }

    @Override
    boolean isPossibleResult(Long result, int tick) {
        return isValidResult(result, tick);
    }
}
