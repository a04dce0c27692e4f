// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.runtime.hash.Fingerprints;
import java.util.Objects;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/** Computes 64-bit hashes of the rows of one join input, and of the entries that store them. */
public final class JoinRowHasher {
    private final JoinOperatorAccessor.InputSide side;
    private final RowDataSerializer serializer;
    private final boolean isMultiJoin;

    /** True if the input's map keys consist of a join key and the row's identity. */
    private final boolean hasCompositeKeys;

    public JoinRowHasher(Object join, int inputIndex) {
        side = JoinOperatorAccessor.getInputSides(join).get(inputIndex);
        isMultiJoin = JoinOperatorAccessor.isMultiJoin(join);
        hasCompositeKeys = isMultiJoin && MultiJoinAccessor.hasJoinKey(join, inputIndex);
        serializer =
                new RowDataSerializer(
                        isMultiJoin
                                ? MultiJoinAccessor.getInputTypes(join).get(inputIndex)
                                : ReflectionAccess.<InternalTypeInfo<RowData>>readField(
                                                join, inputIndex == 0 ? "leftType" : "rightType")
                                        .toRowType());
    }

    /** Hashes the input's fields, which must be the leading fields of {@code row}. */
    public long hashContent(RowData row) {
        return Fingerprints.hashRow(0, serializer.toBinaryRow(row));
    }

    /** Returns a hash that is equal for the rows that share an entry under the current key. */
    public long hashIdentity(RowData row) throws Exception {
        // The current key of a multi-join may be only a part of the input's join key.
        if (side.hasOneRowPerKey && !isMultiJoin) {
            return 0;
        }
        return side.uniqueKeySelector == null
                ? hashContent(row)
                : Fingerprints.hashValue(0, side.uniqueKeySelector.getKey(row));
    }

    /** Returns the {@link #hashIdentity} of the row in an entry. A value state has no map key. */
    public long hashEntry(@Nullable Object mapKey, Object value) throws Exception {
        if (side.hasUniqueKey()) {
            return hashIdentity(
                    (RowData) (value instanceof Tuple2 ? ((Tuple2<?, ?>) value).f0 : value));
        }
        return hashContent(getKeylessRow(mapKey));
    }

    /** Returns the row that has {@code mapKey} in the state of an input without a unique key. */
    public RowData getKeylessRow(@Nullable Object mapKey) {
        RowData key = (RowData) Objects.requireNonNull(mapKey);
        return hasCompositeKeys ? key.getRow(1, serializer.getArity()) : key;
    }

    public int getColumnCount() {
        return serializer.getArity();
    }
}
