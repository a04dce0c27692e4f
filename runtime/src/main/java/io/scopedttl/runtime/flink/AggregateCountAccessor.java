// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;

/**
 * Accesses the count of one aggregate call in the fields of a generated handler. COUNT, SUM and AVG
 * each count their non-null arguments.
 */
public final class AggregateCountAccessor {
    private final AggsHandleFunction handler;
    private final Field countField;

    /** All fields of the call, with their values in a new accumulator. */
    private final Map<Field, Object> initialValues = new LinkedHashMap<>();

    private AggregateCountAccessor(AggsHandleFunction handler, String countName)
            throws IllegalAccessException {
        this.handler = handler;
        countField = ReflectionAccess.getField(handler.getClass(), countName);
        String callPrefix = countName.substring(0, countName.indexOf('_') + 1);
        for (Field field : handler.getClass().getDeclaredFields()) {
            if (field.getName().startsWith(callPrefix)) {
                field.setAccessible(true);
                initialValues.put(field, field.get(handler));
            }
        }
    }

    /**
     * Returns the counts of {@code handler}, which must be open. Replaces its accumulators. The
     * calls at {@code summedCountIndexes} are sums of counts.
     */
    public static List<AggregateCountAccessor> findCounts(
            AggsHandleFunction handler, Set<Integer> summedCountIndexes) throws Exception {
        handler.setAccumulators(handler.createAccumulators());
        List<AggregateCountAccessor> counts = new ArrayList<>();
        for (Field field : handler.getClass().getDeclaredFields()) {
            if (field.getType() == long.class && field.getName().matches("agg\\d+_count1?")) {
                counts.add(new AggregateCountAccessor(handler, field.getName()));
            }
        }
        for (int callIndex : summedCountIndexes) {
            counts.add(new AggregateCountAccessor(handler, "agg" + callIndex + "_sum"));
        }
        return counts;
    }

    /** Gives the call a new accumulator if its count is negative. */
    public void resetIfNegative() throws IllegalAccessException {
        if (countField.getLong(handler) < 0) {
            for (Map.Entry<Field, Object> entry : initialValues.entrySet()) {
                entry.getKey().set(handler, entry.getValue());
            }
        }
    }
}
