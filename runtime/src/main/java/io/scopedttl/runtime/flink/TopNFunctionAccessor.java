// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.hash.Fingerprints;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.table.runtime.operators.rank.TopNBuffer;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/** Accesses one of Flink's Top-N functions, which also implement LIMIT. */
public final class TopNFunctionAccessor {
    /** The state in which the retracting strategy stores the row count of each sort key. */
    public static final String COUNTS_STATE_NAME = "sorted-map";

    /** The state that holds a partition's last rank, if N comes from a column. */
    public static final String RANK_END_STATE_NAME = "rankEnd";

    private static final String UPDATE_BEFORE_FIELD = "generateUpdateBefore";
    private static final String FLUSH_METHOD = "flushBufferToState";

    /** How the function stores a partition. */
    public enum Strategy {
        /** Stores only the row count. */
        FIRST_N("AppendOnlyFirstNFunction", "counterState", ""),
        /** Stores one row, behind a write-back cache. */
        TOP_1("FastTop1Function", "Top1-Rank-State", "kvCache"),
        /** Stores the ranked rows by sort key, behind a write-through cache. */
        APPENDING("AppendOnlyTopNFunction", "data-state-with-append", "kvSortedMap"),
        /**
         * Stores the ranked rows by row key, each with its rank among its ties, behind a write-back
         * cache.
         */
        UPDATING("UpdatableTopNFunction", "data-state-with-update", "kvRowKeyMap"),
        /** Stores all rows by sort key. */
        RETRACTING("RetractableTopNFunction", "data-state", "");

        public final String stateName;
        private final String functionClassName;
        private final String cacheFieldName;

        Strategy(String functionClassName, String stateName, String cacheFieldName) {
            this.functionClassName = functionClassName;
            this.stateName = stateName;
            this.cacheFieldName = cacheFieldName;
        }

        private static Strategy forFunction(Class<?> functionClass) {
            for (Strategy strategy : values()) {
                if (strategy.functionClassName.equals(functionClass.getSimpleName())) {
                    return strategy;
                }
            }
            throw ReflectionAccess.createUnsupportedVersionError(
                    functionClass, "is an unknown kind of Top-N");
        }
    }

    public final Strategy strategy;
    public final InternalTypeInfo<RowData> rowType;
    public final boolean emitsRank;
    public final long firstRank;

    /** The N of the Top-N, or zero if it comes from a column. */
    public final long lastRank;

    private final Object function;
    private final KeySelector<RowData, RowData> sortKeySelector;
    private final Supplier<Comparator<RowData>> comparatorSupplier;
    private @Nullable Map<Object, Object> cache;

    public TopNFunctionAccessor(Object operator) {
        function = StreamOperatorAccessor.getFunction(operator);
        strategy = Strategy.forFunction(function.getClass());
        sortKeySelector = ReflectionAccess.readField(function, "sortKeySelector");
        rowType = ReflectionAccess.readField(function, "inputRowType");

        emitsRank = ReflectionAccess.<Boolean>readField(function, "outputRankNumber");
        firstRank = Math.max(1, ReflectionAccess.<Long>readField(function, "rankStart"));
        String rankEndField =
                FlinkCapability.TOP_N_CONSTANT_RANK_END.isAvailable()
                        ? "constantRankEnd"
                        : RANK_END_STATE_NAME;
        lastRank =
                ReflectionAccess.<Boolean>readField(function, "isConstantRankEnd")
                        ? ReflectionAccess.<Long>readField(function, rankEndField)
                        : 0;
        comparatorSupplier = ReflectionAccess.createFieldReader(function, "sortKeyComparator");
        ReflectionAccess.requireFields(function, "ttlConfig");
    }

    /**
     * Disables the TTL of a function that is not yet open, so that its cache evicts only by size.
     */
    public void disableTtl() {
        ReflectionAccess.writeField(function, "ttlConfig", StateTtlConfig.DISABLED);
    }

    /**
     * Lets an open retracting function find a stored row of any kind. With an offset and no rank
     * column, Flink overwrites the kind of the stored rows that it emits, and would then never
     * remove them.
     */
    public void ignoreStoredRowKinds() {
        if (firstRank > 1 && !emitsRank) {
            RecordEqualiser equaliser = ReflectionAccess.readField(function, "equaliser");
            RecordEqualiser replacement =
                    (storedRow, row) -> {
                        storedRow.setRowKind(row.getRowKind());
                        return equaliser.equals(storedRow, row);
                    };
            ReflectionAccess.writeField(function, "equaliser", replacement);
        }
    }

    /** Makes the function emit UPDATE_BEFORE, and returns true if it was planned to. */
    public boolean enableUpdateBefore() {
        boolean wasEnabled = ReflectionAccess.<Boolean>readField(function, UPDATE_BEFORE_FIELD);
        ReflectionAccess.writeField(function, UPDATE_BEFORE_FIELD, true);
        return wasEnabled;
    }

    /**
     * Returns a reader of the input row in the result that the function has just emitted. The
     * function must be open, and must emit the rank, for which it reuses one row.
     */
    public Supplier<RowData> createRankedRowReader() {
        return ReflectionAccess.createFieldReader(
                ReflectionAccess.readField(function, "outputRow"), "row1");
    }

    public Comparator<RowData> getSortKeyComparator() {
        return comparatorSupplier.get();
    }

    public RowData getSortKey(RowData row) {
        try {
            return sortKeySelector.getKey(row);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Returns the partition cache of the function, which must be open. It is accessed as a plain
     * map, because each Flink version shades Guava under a different package name.
     */
    public Map<Object, Object> getCache() {
        if (cache == null) {
            Object owner =
                    strategy != Strategy.UPDATING && FlinkCapability.TOP_N_HELPER.isAvailable()
                            ? ReflectionAccess.readField(function, "helper")
                            : function;
            cache =
                    ReflectionAccess.<Map<Object, Object>>readField(
                            ReflectionAccess.readField(owner, strategy.cacheFieldName),
                            "localCache");
        }
        return cache;
    }

    /** Returns the number of rows in a cached partition of the appending or updating strategy. */
    public static int getRowCount(Object cachedPartition) {
        Object buffer =
                cachedPartition instanceof Tuple2
                        ? ((Tuple2<?, ?>) cachedPartition).f0
                        : cachedPartition;
        return ((TopNBuffer) buffer).getCurrentTopNum();
    }

    public void flushCache() throws Exception {
        if (function instanceof CheckpointedFunction) {
            ((CheckpointedFunction) function).snapshotState(null);
        }
    }

    /**
     * Writes {@code cachedPartition}, the current key's entry in the updating strategy's cache, to
     * the state.
     */
    public void flushPartition(Object key, Object cachedPartition) {
        if (FlinkCapability.TOP_N_KEYED_FLUSH.isAvailable()) {
            ReflectionAccess.invokeMethod(function, FLUSH_METHOD, key, cachedPartition);
        } else {
            ReflectionAccess.invokeMethod(
                    function, FLUSH_METHOD, ((Tuple2<?, ?>) cachedPartition).f1);
        }
    }

    /**
     * Returns a copy of the updating strategy's stored row that has the unique key of {@code row},
     * or null if the partition {@code key} has none.
     */
    public @Nullable RowData findUpdatableRow(
            Object key, RowData row, MapState<RowData, Tuple2<RowData, Integer>> state)
            throws Exception {
        RowData rowKey =
                ReflectionAccess.<KeySelector<RowData, RowData>>readField(
                                function, "rowKeySelector")
                        .getKey(row);
        Tuple2<?, ?> partition = (Tuple2<?, ?>) getCache().get(key);
        RowData storedRow;
        if (partition == null) {
            Tuple2<RowData, Integer> entry = state.get(rowKey);
            storedRow = entry == null ? null : entry.f0;
        } else {
            Object rankRow = ((Map<?, ?>) partition.f1).get(rowKey);
            storedRow = rankRow == null ? null : ReflectionAccess.readField(rankRow, "row");
        }
        return storedRow == null ? null : rowType.toRowSerializer().copy(storedRow);
    }

    /** Returns the entries of a partition's map state in rank order. */
    public List<Map.Entry<RowData, Object>> sortByRank(
            Collection<Map.Entry<RowData, Object>> partition) {
        List<Map.Entry<RowData, Object>> entries = new ArrayList<>(partition);
        entries.sort(
                strategy == Strategy.APPENDING
                        ? Map.Entry.comparingByKey(getSortKeyComparator())
                        : this::compareUpdatableEntries);
        return entries;
    }

    private int compareUpdatableEntries(
            Map.Entry<RowData, Object> entry, Map.Entry<RowData, Object> other) {
        int order = compareSortKeys(getRowAndTieRank(entry).f0, getRowAndTieRank(other).f0);
        return order != 0
                ? order
                : getRowAndTieRank(entry).f1.compareTo(getRowAndTieRank(other).f1);
    }

    /**
     * Returns the row in an {@code entry} of the updating strategy, and its rank among rows with an
     * equal sort key.
     */
    @SuppressWarnings("unchecked")
    public static Tuple2<RowData, Integer> getRowAndTieRank(Map.Entry<RowData, Object> entry) {
        return (Tuple2<RowData, Integer>) entry.getValue();
    }

    /** Returns the index of the first of {@code rows} that has the fields of {@code row}, or -1. */
    public int findRowIndex(List<RowData> rows, RowData row) {
        RowDataSerializer serializer = rowType.toRowSerializer();
        long fingerprint = Fingerprints.hashRow(0, serializer.toBinaryRow(row));
        for (int index = 0; index < rows.size(); index++) {
            if (Fingerprints.hashRow(0, serializer.toBinaryRow(rows.get(index))) == fingerprint) {
                return index;
            }
        }
        return -1;
    }

    public int compareSortKeys(RowData row, RowData other) {
        return getSortKeyComparator().compare(getSortKey(row), getSortKey(other));
    }
}
