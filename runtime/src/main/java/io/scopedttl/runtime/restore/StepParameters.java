// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The parameters of one migration step: numbers by name, for the operator or for one of its states.
 * Checkpoints store the names of the constants, which must not change.
 */
final class StepParameters {
    enum Name {
        /** The step's time on the operator's clock. */
        TIME,
        /** The step's time on the clock of Flink's timers. Absent without a cleanup timer. */
        TIMER_TIME,
        /** A flag: the operator's clock was processing time. */
        PROCESSING_TIME,
        /** A flag: the restored snapshot had no valid metadata. */
        UNKNOWN_SNAPSHOT,
        /** The time of the restored snapshot on its own clock. */
        SNAPSHOT_TIME,
        /** An upper bound on the access times in the restored snapshot. */
        LATEST_ACCESS_TIME,
        /** An upper bound on the aligned timestamps. */
        MAX_TIMESTAMP,
        /** The step sets each timestamp below this value to {@link #REPLACEMENT}. */
        REPLACEMENT_THRESHOLD,
        REPLACEMENT,
        /** A flag: the step makes the entries of each key expire together. */
        REALIGNS_KEYS,
        /** The retention to which the step moves an OVER window's cleanup timers. */
        TIMER_RETENTION,
        PREVIOUS_TIMER_RETENTION,
        /** For a state: its TTL after the step. Absent if it had no timestamps. */
        TTL,
        /** For a state: its TTL in the restored snapshot. Absent if that is unknown. */
        PREVIOUS_TTL,
        /** For a state: see {@link TimestampAligner}. Absent if the step does not align it. */
        LAG,
        /** For a state of access times, a flag: the step creates its entries. */
        INITIALIZES
    }

    private static final String SEPARATOR = ":";

    final Map<String, Long> values;

    StepParameters(Map<String, Long> values) {
        this.values = new HashMap<>(values);
    }

    private static String formatKey(Name name, String stateName) {
        return name + SEPARATOR + stateName;
    }

    StepParameters put(Name name, long value) {
        values.put(name.name(), value);
        return this;
    }

    void put(Name name, String stateName, long value) {
        values.put(formatKey(name, stateName), value);
    }

    void setFlag(Name name, boolean isSet) {
        if (isSet) {
            put(name, 1);
        }
    }

    void remove(Name name) {
        values.remove(name.name());
    }

    /** Removes the parameters of all states other than {@code stateNames}. */
    void retainStates(Set<String> stateNames) {
        values.keySet()
                .removeIf(key ->
                        key.contains(SEPARATOR)
                                && !stateNames.contains(key.substring(key.indexOf(SEPARATOR) + 1)));
    }

    boolean contains(Name name) {
        return values.containsKey(name.name());
    }

    boolean contains(Name name, String stateName) {
        return values.containsKey(formatKey(name, stateName));
    }

    long get(Name name) {
        return Objects.requireNonNull(values.get(name.name()), name.name());
    }

    long get(Name name, String stateName) {
        String key = formatKey(name, stateName);
        return Objects.requireNonNull(values.get(key), key);
    }
}
