// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.dataview.ListView;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableAggregateFunction;
import org.apache.flink.util.Collector;

/**
 * User-defined functions. Each aggregate lists its input values, and stores them in a different
 * state type.
 */
public final class UserFunctions {
    private UserFunctions() {}

    /**
     * Registers the functions. Flink without a TTL misses the updates of a result that is mutated
     * in place, so a reference job sets {@code copiesResults}.
     */
    public static void registerFunctions(TableEnvironment tables, boolean copiesResults) {
        tables.createTemporarySystemFunction("DIGEST", DigestFunction.class);
        tables.createTemporarySystemFunction("IN_LIST_VIEW", ListViewAggregate.class);
        tables.createTemporarySystemFunction("IN_MAP_VIEW", MapViewAggregate.class);
        tables.createTemporarySystemFunction("IN_PLACE", new InPlaceAggregate(copiesResults));
        tables.createTemporarySystemFunction("EACH_VALUE", DistinctValuesAggregate.class);
    }

    /**
     * Hashes its arguments to a number, so that any operator can consume the output of any other.
     */
    public static final class DigestFunction extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public Long eval(@DataTypeHint(inputGroup = InputGroup.ANY) Object... results) {
            long hash = 0;
            // Java passes a single NULL array argument as the varargs array itself.
            for (Object result : results == null ? new Object[1] : results) {
                String text =
                        result instanceof Map<?, ?> map
                                ? formatMultiset(map)
                                : Arrays.deepToString(new Object[] {result});
                hash = hash * 31 + text.hashCode();
            }
            return Math.floorMod(hash, 9973L);
        }

        /** Omits a count of 0, which Flink's two-phase COLLECT keeps for a retracted element. */
        private static String formatMultiset(Map<?, ?> counts) {
            Map<?, ?> sortedCounts = new TreeMap<>(counts);
            sortedCounts.values().removeIf(Integer.valueOf(0)::equals);
            return sortedCounts.toString();
        }
    }

    /** An accumulator that stores values in a {@code ListView}. */
    public static final class ListAccumulator {
        public ListView<Long> values = new ListView<>();
    }

    /** An accumulator that stores a count per value in a {@code MapView}. */
    public static final class CountMapAccumulator {
        public MapView<Long, Integer> counts = new MapView<>();

        void addCount(Long value, int delta) throws Exception {
            if (value == null) {
                return;
            }
            int count = Objects.requireNonNullElse(counts.get(value), 0) + delta;
            if (count == 0) {
                counts.remove(value);
            } else {
                counts.put(value, count);
            }
        }

        List<Long> getSortedValues() {
            List<Long> values = new ArrayList<>();
            try {
                for (Map.Entry<Long, Integer> entry : counts.entries()) {
                    values.addAll(
                            Collections.nCopies(Math.max(0, entry.getValue()), entry.getKey()));
                }
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            Collections.sort(values);
            return values;
        }
    }

    /** Returns the values in arrival order. Does not support retraction. */
    public static final class ListViewAggregate extends AggregateFunction<String, ListAccumulator> {
        private static final long serialVersionUID = 1L;

        @Override
        public ListAccumulator createAccumulator() {
            return new ListAccumulator();
        }

        public void accumulate(ListAccumulator accumulator, Long value) throws Exception {
            if (value != null) {
                accumulator.values.add(value);
            }
        }

        @Override
        public String getValue(ListAccumulator accumulator) {
            List<Long> values = new ArrayList<>();
            try {
                accumulator.values.get().forEach(values::add);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            return values.toString();
        }
    }

    /** Returns the values in ascending order. */
    public static final class MapViewAggregate
            extends AggregateFunction<String, CountMapAccumulator> {
        private static final long serialVersionUID = 1L;

        @Override
        public CountMapAccumulator createAccumulator() {
            return new CountMapAccumulator();
        }

        public void accumulate(CountMapAccumulator accumulator, Long value) throws Exception {
            accumulator.addCount(value, 1);
        }

        public void retract(CountMapAccumulator accumulator, Long value) throws Exception {
            accumulator.addCount(value, -1);
        }

        public void merge(CountMapAccumulator accumulator, Iterable<CountMapAccumulator> others)
                throws Exception {
            for (CountMapAccumulator other : others) {
                for (Map.Entry<Long, Integer> entry : other.counts.entries()) {
                    accumulator.addCount(entry.getKey(), entry.getValue());
                }
            }
        }

        @Override
        public String getValue(CountMapAccumulator accumulator) {
            return accumulator.getSortedValues().toString();
        }
    }

    /** An accumulator that stores a count per value in an array. */
    public static final class CountArrayAccumulator {
        public int[] counts = new int[16];
    }

    /**
     * Counts the occurrences of each value below 16. Returns the accumulator's array, or a copy of
     * it.
     */
    public static final class InPlaceAggregate
            extends AggregateFunction<int[], CountArrayAccumulator> {
        private static final long serialVersionUID = 1L;

        private final boolean copiesResult;

        InPlaceAggregate(boolean copiesResult) {
            this.copiesResult = copiesResult;
        }

        @Override
        public CountArrayAccumulator createAccumulator() {
            return new CountArrayAccumulator();
        }

        public void accumulate(CountArrayAccumulator accumulator, Long value) {
            if (value != null) {
                accumulator.counts[value.intValue()]++;
            }
        }

        @Override
        public int[] getValue(CountArrayAccumulator accumulator) {
            return copiesResult ? accumulator.counts.clone() : accumulator.counts;
        }
    }

    /** Emits one row per distinct value. */
    public static final class DistinctValuesAggregate
            extends TableAggregateFunction<Long, CountMapAccumulator> {
        private static final long serialVersionUID = 1L;

        @Override
        public CountMapAccumulator createAccumulator() {
            return new CountMapAccumulator();
        }

        public void accumulate(CountMapAccumulator accumulator, Long value) throws Exception {
            accumulator.addCount(value, 1);
        }

        public void retract(CountMapAccumulator accumulator, Long value) throws Exception {
            accumulator.addCount(value, -1);
        }

        public void emitValue(CountMapAccumulator accumulator, Collector<Long> out) {
            accumulator.getSortedValues().stream().distinct().forEach(out::collect);
        }
    }
}
