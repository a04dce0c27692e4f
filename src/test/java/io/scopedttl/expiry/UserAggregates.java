// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.dataview.ListView;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.TableAggregateFunction;
import org.apache.flink.util.Collector;

/** User-defined aggregate functions for the scenario files. */
public final class UserAggregates {
    private UserAggregates() {}

    /** Concatenates all values from a {@code ListView}, which Flink stores as a separate state. */
    public static class Listing extends AggregateFunction<String, Listing.Values> {
        /** The accumulator. */
        public static class Values {
            public ListView<Integer> all = new ListView<>();
        }

        @Override
        public Values createAccumulator() {
            return new Values();
        }

        public void accumulate(Values values, Integer value) throws Exception {
            values.all.add(value);
        }

        @Override
        public String getValue(Values values) {
            try {
                return StringUtils.join(values.all.get(), "");
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Counts distinct values in a {@code MapView}, and reads one entry for each row. */
    public static class DistinctCount extends AggregateFunction<Long, DistinctCount.Values> {
        /** The accumulator. */
        public static class Values {
            public MapView<Integer, Boolean> seen = new MapView<>();
            public long count;
        }

        @Override
        public Values createAccumulator() {
            return new Values();
        }

        public void accumulate(Values values, Integer value) throws Exception {
            if (!values.seen.contains(value)) {
                values.seen.put(value, true);
                values.count++;
            }
        }

        @Override
        public Long getValue(Values values) {
            return values.count;
        }
    }

    /**
     * Counts even and odd values, and returns its mutable accumulator array, as sketch
     * implementations often do.
     */
    public static class Registers extends AggregateFunction<byte[], Registers.Counts> {
        /** The accumulator. */
        public static class Counts {
            public byte[] byParity = new byte[2];
        }

        @Override
        public Counts createAccumulator() {
            return new Counts();
        }

        public void accumulate(Counts counts, Integer value) {
            counts.byParity[value % 2]++;
        }

        @Override
        public byte[] getValue(Counts counts) {
            return counts.byParity;
        }
    }

    /** A table aggregate that emits the sum of its values. */
    public static class TableSum extends TableAggregateFunction<Integer, TableSum.Total> {
        /** The accumulator. */
        public static class Total {
            public int sum;
        }

        @Override
        public Total createAccumulator() {
            return new Total();
        }

        public void accumulate(Total total, Integer value) {
            total.sum += value;
        }

        public void retract(Total total, Integer value) {
            total.sum -= value;
        }

        public void emitValue(Total total, Collector<Integer> out) {
            out.collect(total.sum);
        }
    }
}
