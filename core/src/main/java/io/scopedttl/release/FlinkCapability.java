// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.release;

/**
 * The differences between the supported Flink versions, each with the first version that has it.
 *
 * <p>Code selects a branch from this table and then accesses Flink's members unconditionally. A
 * test for the presence of a member would silently select the wrong branch after a rename.
 */
public enum FlinkCapability {
    /** {@code EmbeddedRocksDBStateBackend} is in {@code org.apache.flink.state.rocksdb}. */
    ROCKSDB_STATE_PACKAGE("2.0"),
    /** A group aggregate without mini-batches holds its TTL in {@code ttlConfig}. */
    AGGREGATE_TTL_CONFIG("2.0"),
    /** A Top-N holds a constant N in {@code constantRankEnd} rather than in {@code rankEnd}. */
    TOP_N_CONSTANT_RANK_END("2.0"),
    /** The Top-1 and the append-only Top-N hold their cache in a {@code helper}. */
    TOP_N_HELPER("2.0"),
    /** The updating Top-N's {@code flushBufferToState} takes the partition key. */
    TOP_N_KEYED_FLUSH("2.0"),
    /** {@code AsyncStateWindowAggOperator} exists. */
    ASYNC_STATE_WINDOW_OPERATOR("2.0"),
    /** The ForSt state backend exists. */
    FORST_BACKEND("2.0"),
    /** The streaming multi-join's operator and relational nodes exist. */
    MULTI_JOIN("2.1"),
    /** A table schema can declare indexes, which a delta join requires. */
    SCHEMA_INDEXES("2.1"),

    /** A changelog mode can declare that its deletes contain only the key. */
    KEY_ONLY_DELETES("2.1"),

    /** A normalizer's exec node takes a filter condition. */
    NORMALIZER_FILTER("2.1"),

    /** The optimizer infers which operators may receive duplicate changes. */
    DUPLICATE_CHANGES("2.1"),

    /** A keyed state backend can track the size of state as well as its latency. */
    STATE_SIZE_TRACKING("2.1"),
    /** A restore on RocksDB can enable or disable the TTL of a state. */
    ROCKSDB_TTL_MIGRATION("2.1"),
    /** A restore on the heap can enable or disable the TTL of a state. */
    HEAP_TTL_MIGRATION("2.2"),
    /** Calcite's {@code MultiJoin} holds the hints of the joins that it replaces. */
    CALCITE_MULTI_JOIN_HINTS("2.2"),
    /** A lookup join applies the TTL even if its lookup key does not contain the primary key. */
    LOOKUP_JOIN_LIST_STATE_TTL("2.2"),
    /** A pushed-down watermark has {@code rowtimeExpr}, and its code generator takes that. */
    WATERMARK_ROWTIME_EXPRESSION("2.2"),
    /** A sink has {@code upsertMaterializeStrategy}. */
    SINK_MATERIALIZE_STRATEGY("2.2"),
    /** A sink has the {@code conflictStrategy} of its ON CONFLICT clause. */
    SINK_CONFLICT_STRATEGY("2.3");

    private final String firstVersion;
    private final boolean isAvailable;

    FlinkCapability(String firstVersion) {
        this.firstVersion = firstVersion;
        isAvailable = isAvailableIn(SupportedFlinkVersions.getCurrentVersion());
    }

    /** Returns the first minor version that has this capability, such as {@code 2.2}. */
    public String getFirstVersion() {
        return firstVersion;
    }

    /** Returns true if the Flink on the class path has this capability. */
    public boolean isAvailable() {
        return isAvailable;
    }

    /** Returns true if {@code flinkVersion}, such as {@code 1.20}, has this capability. */
    public boolean isAvailableIn(String flinkVersion) {
        return !SupportedFlinkVersions.isBefore(flinkVersion, firstVersion);
    }
}
