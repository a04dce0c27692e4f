// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.runtime.state.KeyGroupRange;

/** The number of rows that have entered and are not retracted yet, for the metrics. */
final class LiveRowCounts {

    /** The count of each key group, so that it survives a rescale. */
    private final ListState<Tuple2<Integer, Long>> state;

    private final int firstKeyGroup;
    private final long[] counts;

    /** Read by the threads of metric reporters, for which an old value is sufficient. */
    private long totalCount;

    static String getStateName(RetractionMode mode) {
        return "row-counts-" + mode;
    }

    LiveRowCounts(OperatorStateStore store, KeyGroupRange keyGroups, RetractionMode mode)
            throws Exception {
        state =
                store.getUnionListState(
                        new ListStateDescriptor<>(
                                getStateName(mode), new TupleTypeInfo<>(Types.INT, Types.LONG)));
        firstKeyGroup = keyGroups.getStartKeyGroup();
        counts = new long[keyGroups.getNumberOfKeyGroups()];
        for (Tuple2<Integer, Long> count : state.get()) {
            if (keyGroups.contains(count.f0)) {
                addRows(count.f0, count.f1);
            }
        }
        state.clear();
    }

    void addRows(int keyGroup, long rowCount) {
        counts[keyGroup - firstKeyGroup] += rowCount;
        totalCount += rowCount;
    }

    long getTotalCount() {
        return totalCount;
    }

    void writeToState() throws Exception {
        state.clear();
        for (int index = 0; index < counts.length; index++) {
            if (counts[index] != 0) {
                state.add(Tuple2.of(firstKeyGroup + index, counts[index]));
            }
        }
    }
}
