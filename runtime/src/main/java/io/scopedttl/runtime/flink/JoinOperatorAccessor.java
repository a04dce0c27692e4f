// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.release.FlinkCapability;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.operators.join.stream.MiniBatchStreamingJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.StreamingMultiJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.StreamingSemiAntiJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.bundle.BufferBundle;
import org.apache.flink.table.runtime.operators.join.stream.bundle.InputSideHasNoUniqueKeyBundle;
import org.jspecify.annotations.Nullable;

/** Accesses one of Flink's regular join operators, or its multi-join operator. */
public final class JoinOperatorAccessor {
    private static final List<String> ROW_STATE_NAMES = List.of("left-records", "right-records");
    private static final String MULTI_JOIN_STATE_PREFIX = "multi-join-input-";
    private static final List<String> BUFFER_FIELDS = List.of("leftBuffer", "rightBuffer");

    private JoinOperatorAccessor() {}

    /** Describes how a join stores the rows of one input. */
    public static final class InputSide {
        /**
         * The bytes stored with each row: its length, and about as many for the count or the unique
         * key.
         */
        private static final int ROW_OVERHEAD_BYTES = 8;

        public final String stateName;
        public final boolean hasOneRowPerKey;

        /** True if each row stores a count of its matches, and so is rewritten at each match. */
        public final boolean countsMatches;

        /**
         * True if the number of duplicate rows affects the result. Otherwise one copy gives the
         * same result as all.
         */
        public final boolean countsDuplicates;

        /**
         * True if the result for a row of another input depends on whether this input has a match.
         */
        public final boolean isOptional;

        final @Nullable KeySelector<RowData, RowData> uniqueKeySelector;

        private InputSide(
                String stateName,
                Object spec,
                boolean countsMatches,
                boolean isOptional,
                boolean isExistenceCheckOnly) {
            this.isOptional = isOptional;
            this.stateName = stateName;
            this.countsMatches = countsMatches;
            hasOneRowPerKey = ReflectionAccess.<Boolean>readField(spec, "joinKeyContainsUniqueKey");
            uniqueKeySelector = ReflectionAccess.readNullableField(spec, "uniqueKeySelector");
            countsDuplicates = uniqueKeySelector == null && !isExistenceCheckOnly;
        }

        public boolean hasUniqueKey() {
            return uniqueKeySelector != null;
        }

        /**
         * Returns the value that distinguishes {@code row} from other rows with its join key, or
         * null if a key has only one row.
         */
        public @Nullable RowData getRowIdentity(RowData row) throws Exception {
            return hasOneRowPerKey
                    ? null
                    : uniqueKeySelector == null ? row : uniqueKeySelector.getKey(row);
        }

        /** Returns true if the input's map state is keyed by {@link #getRowIdentity}. */
        public boolean isStoredByIdentity() {
            return ROW_STATE_NAMES.contains(stateName);
        }

        /** Estimates the size in bytes of {@code row} in the state, excluding the join key. */
        public int estimateStoredBytes(RowData row) throws Exception {
            return ROW_OVERHEAD_BYTES
                    + getSizeBytes(row)
                    + (hasUniqueKey() ? getSizeBytes(getRowIdentity(row)) : 0);
        }

        private static int getSizeBytes(@Nullable RowData row) {
            return row instanceof BinaryRowData ? ((BinaryRowData) row).getSizeInBytes() : 0;
        }
    }

    public static boolean isMultiJoin(Object join) {
        return FlinkCapability.MULTI_JOIN.isAvailable()
                && join instanceof StreamingMultiJoinOperator;
    }

    public static boolean isMiniBatchJoin(Object join) {
        return join instanceof MiniBatchStreamingJoinOperator;
    }

    /** Replaces the buffer of each input. {@code join} must be an open mini-batch join. */
    public static void replaceBuffers(
            Object join, BiFunction<Integer, InputSide, BufferBundle<?>> bufferFactory) {
        List<InputSide> sides = getInputSides(join);
        for (int i = 0; i < sides.size(); i++) {
            ReflectionAccess.writeField(
                    join, BUFFER_FIELDS.get(i), bufferFactory.apply(i, sides.get(i)));
        }
    }

    public static List<InputSide> getInputSides(Object join) {
        if (isMultiJoin(join)) {
            List<?> specs = ReflectionAccess.readField(join, "inputSpecs");
            return IntStream.range(0, specs.size())
                    .mapToObj(i ->
                            new InputSide(
                                    MULTI_JOIN_STATE_PREFIX + i,
                                    specs.get(i),
                                    false,
                                    MultiJoinAccessor.isLeftJoined(join, i),
                                    false))
                    .collect(toList());
        }
        // A semi or anti join has no leftIsOuter field, and always counts the matches of its left
        // rows.
        boolean isSemi = join instanceof StreamingSemiAntiJoinOperator;
        boolean isLeftOuter = isSemi || ReflectionAccess.<Boolean>readField(join, "leftIsOuter");
        boolean isRightOuter = !isSemi && ReflectionAccess.<Boolean>readField(join, "rightIsOuter");
        return List.of(
                new InputSide(
                        ROW_STATE_NAMES.get(0),
                        ReflectionAccess.readField(join, "leftInputSideSpec"),
                        isLeftOuter,
                        isRightOuter,
                        false),
                new InputSide(
                        ROW_STATE_NAMES.get(1),
                        ReflectionAccess.readField(join, "rightInputSideSpec"),
                        isRightOuter,
                        isLeftOuter,
                        isSemi));
    }

    /**
     * Returns a predicate that tests whether a join key can match any row. A NULL matches only
     * under IS NOT DISTINCT FROM.
     */
    public static Predicate<BinaryRowData> createMatchableKeyPredicate(Object join) {
        if (isMultiJoin(join)) {
            return key -> !key.anyNull();
        }
        boolean[] filterNullKeys = ReflectionAccess.readField(join, "filterNullKeys");
        return key -> !key.anyNull() || !hasFilteredNull(key, filterNullKeys);
    }

    private static boolean hasFilteredNull(RowData key, boolean[] filterNullKeys) {
        return IntStream.range(0, filterNullKeys.length)
                .anyMatch(i -> filterNullKeys[i] && key.isNullAt(i));
    }

    /** Returns the index of the input whose rows are stored in {@code stateName}. */
    public static int getInputIndex(Object join, String stateName) {
        if (stateName.startsWith(MULTI_JOIN_STATE_PREFIX)) {
            return Integer.parseInt(stateName.substring(MULTI_JOIN_STATE_PREFIX.length()));
        }
        if (!ROW_STATE_NAMES.contains(stateName)) {
            throw ReflectionAccess.createUnsupportedVersionError(
                    join.getClass(), "has the unknown state " + stateName);
        }
        return ROW_STATE_NAMES.indexOf(stateName);
    }

    /**
     * Creates missing buffers, because in Flink 1.20 to 2.3 a mini-batch join that was never opened
     * fails to close without them.
     */
    public static void createMissingBuffers(Object join) {
        for (String fieldName : BUFFER_FIELDS) {
            if (isMiniBatchJoin(join)
                    && ReflectionAccess.readNullableField(join, fieldName) == null) {
                ReflectionAccess.writeField(join, fieldName, new InputSideHasNoUniqueKeyBundle());
            }
        }
    }
}
