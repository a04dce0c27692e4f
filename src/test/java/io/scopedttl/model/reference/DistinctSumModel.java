// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Models {@code COUNT} or {@code SUM} of distinct values. An expired value is counted again. */
final class DistinctSumModel extends ExpiringValuesModel {
    private final boolean isCount;
    private final boolean valuesMustExpire;
    private Set<Long> possibleTotals = Set.of(0L);

    DistinctSumModel(boolean isCount, boolean valuesMustExpire, ExpiryTimeline timeline) {
        super(timeline);
        this.isCount = isCount;
        this.valuesMustExpire = valuesMustExpire;
    }

    @Override
    void beforeAdd(Long value, int tick) {
        if (!storedValues.contains(value) || valuesMustExpire && mustBeExpired(value, tick)) {
            possibleTotals = getTotalsPlus(getContribution(value));
        } else if (mayBeExpired(value, tick)) {
            Set<Long> mergedTotals = getTotalsPlus(getContribution(value));
            mergedTotals.addAll(possibleTotals);
            possibleTotals = mergedTotals;
        }
    }

    @Override
    void afterRetract(Long value, int tick) {
        if (!storedValues.contains(value)) {
            possibleTotals = getTotalsPlus(-getContribution(value));
        }
    }

    @Override
    boolean isValidResult(Long result, int tick) {
        long total = result == null ? 0 : result;
        boolean allowed = possibleTotals.contains(total);
        possibleTotals = Set.of(total);
        return allowed;
    }

    private long getContribution(Long value) {
        return isCount ? 1 : value;
    }

    private Set<Long> getTotalsPlus(long amount) {
        return possibleTotals.stream()
                .map(total -> total + amount)
                .collect(Collectors.toCollection(HashSet::new));
    }

    @Override
    boolean isPossibleResult(Long result, int tick) {
        return !isCount || result >= 0;
    }
}
