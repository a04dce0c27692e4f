// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.AggregateFunction;

/** The user-defined aggregate {@code MAP_VIEW_COUNT}, which counts distinct values. */
public final class MapViewCount extends AggregateFunction<Long, MapViewCount.Accumulator> {
    private static final long serialVersionUID = 1L;

    /** The number of occurrences of each value, and the number of distinct values. */
    public static final class Accumulator {
        public MapView<Long, Long> occurrences = new MapView<>();
        public long distinctCount;
    }

    @Override
    public Accumulator createAccumulator() {
        return new Accumulator();
    }

    public void accumulate(Accumulator accumulator, Long value) throws Exception {
        Long count = accumulator.occurrences.get(value);
        if (count == null) {
            accumulator.distinctCount++;
        }
        accumulator.occurrences.put(value, count == null ? 1 : count + 1);
    }

    @Override
    public Long getValue(Accumulator accumulator) {
        return accumulator.distinctCount;
    }
}
