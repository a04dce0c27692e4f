// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

/** Models {@code FIRST_VALUE} or {@code LAST_VALUE}. */
final class FirstLastValueModel extends ExpiringValuesModel {
    private final boolean isFirstValue;

    /**
     * True after the retraction of a duplicate value, because Flink may remove any of its
     * occurrences.
     */
    private boolean allowsAnyPosition;

    /** True if the value that succeeds a retracted one may have expired. */
    private boolean allowsAnyOrNull;

    FirstLastValueModel(boolean isFirstValue, ExpiryTimeline timeline) {
        super(timeline);
        this.isFirstValue = isFirstValue;
    }

    @Override
    void afterRetract(Long value, int tick) {
        allowsAnyPosition |= storedValues.contains(value);
        allowsAnyOrNull |= storedValues.stream().anyMatch(other -> mayBeExpired(other, tick));
    }

    @Override
    boolean isValidResult(Long result, int tick) {
        setCurrentResult(result, tick);
        if (result == null) {
            return storedValues.isEmpty() || allowsAnyOrNull;
        }
        return storedValues.contains(result)
                && (allowsAnyPosition
                        || allowsAnyOrNull
                        || result.equals(
                                storedValues.get(isFirstValue ? 0 : storedValues.size() - 1)));
    }
}
