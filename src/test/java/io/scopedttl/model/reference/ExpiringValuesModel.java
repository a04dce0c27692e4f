// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Models a call whose values may expire while the key is active, except for the value in the
 * current result.
 */
abstract class ExpiringValuesModel implements CallModel {
    /** The values in arrival order. */
    final List<Long> storedValues = new ArrayList<>();

    private final ExpiryTimeline timeline;
    private final Map<Long, Integer> lastInputTicks = new HashMap<>();
    private final Map<Long, Integer> lastAccessTicks = new HashMap<>();

    /** Values that may have expired before they recurred, so that their count may be too low. */
    private final Set<Long> miscountedValues = new HashSet<>();

    /** Miscounted values whose last input was a retraction, which may have removed them. */
    final Set<Long> possiblyRemovedValues = new HashSet<>();

    private Long currentResult;
    private boolean hasRetractedMiscountedValue;

    ExpiringValuesModel(ExpiryTimeline timeline) {
        this.timeline = timeline;
    }

    abstract boolean isValidResult(Long result, int tick);

    /** Returns true if {@code result} is valid whichever counts of values are too low. */
    boolean isPossibleResult(Long result, int tick) {
        return true;
    }

    /** Called before {@code value} is added to {@code storedValues}. */
    void beforeAdd(Long value, int tick) {}

    /** Called after {@code value} is removed from {@code storedValues}. */
    void afterRetract(Long value, int tick) {}

    @Override
    public final void addValue(Object added, int tick) {
        if (added instanceof Long value) {
            beforeAdd(value, tick);
            recordInput(value, tick);
            storedValues.add(value);
            possiblyRemovedValues.remove(value);
        }
    }

    @Override
    public void retractValue(Object retracted, int tick) {
        if (retracted instanceof Long value) {
            recordInput(value, tick);
            if (miscountedValues.contains(value)) {
                hasRetractedMiscountedValue = true;
                possiblyRemovedValues.add(value);
            }
            storedValues.remove(value);
            afterRetract(value, tick);
        }
    }

    @Override
    public final void refreshValue(Object refreshed, int tick) {
        if (refreshed instanceof Long value && storedValues.contains(value)) {
            if (!mayBeExpired(value, tick)) {
                lastInputTicks.put(value, tick);
            }
            if (!mustBeExpired(value, tick)) {
                lastAccessTicks.put(value, tick);
            }
        }
    }

    @Override
    public final boolean acceptResult(Object result, int tick) {
        return hasRetractedMiscountedValue
                ? isPossibleResult((Long) result, tick)
                : isValidResult((Long) result, tick);
    }

    /** Records that {@code value} may have been refreshed at {@code tick}. */
    final void recordAccess(Long value, int tick) {
        lastAccessTicks.put(value, tick);
    }

    final void setCurrentResult(Long value, int tick) {
        recordAccess(currentResult, tick);
        currentResult = value;
    }

    final boolean mayBeExpired(Long value, int tick) {
        return !value.equals(currentResult)
                && timeline.mayBeExpired(lastInputTicks.get(value), tick);
    }

    final boolean mustBeExpired(Long value, int tick) {
        return !value.equals(currentResult)
                && timeline.mustBeExpired(lastAccessTicks.get(value), tick);
    }

    private void recordInput(Long value, int tick) {
        if (storedValues.contains(value) && mayBeExpired(value, tick)) {
            miscountedValues.add(value);
        }
        lastInputTicks.put(value, tick);
        lastAccessTicks.put(value, tick);
    }
}
