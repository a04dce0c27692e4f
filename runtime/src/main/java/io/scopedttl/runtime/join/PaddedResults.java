// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.flink.MultiJoinAccessor;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.ExpirySchedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Counts the null-padded results that a multi-join has emitted. A multi-join stores no match
 * counts, so it assumes such a result for each row whose matches have expired.
 *
 * <p>The state also has a marker for each row of the first input, which expires no later than the
 * counts of that row's results. While the marker is live, a missing count means zero.
 *
 * <p>For an optional input whose expired rows can be retracted, it also counts the emitted matches
 * of each row of the preceding inputs.
 */
final class PaddedResults {
    private static final long RESULT_SEED = 1;

    /** The value of the marker of a row that has a copy whose counts have expired. */
    private static final long UNCOUNTED = -1;

    private final HashedState counts;
    private final ExpiryClock clock;
    private final JoinRowHasher firstInputHasher;

    /** Null if the first input has a unique key. */
    private final @Nullable MapState<RowData, ?> firstInputCopies;

    private final RowDataSerializer resultSerializer;

    /** The inputs that can be null-padded. */
    private final List<InputFields> optionalInputs = new ArrayList<>();

    /** The optional inputs whose matches are counted, by index. */
    private final Map<Integer, InputFields> retractingInputs = new HashMap<>();

    /** The fields of one input in a result. */
    private static final class InputFields {
        private final int startIndex;
        private final int endIndex;
        private final RowDataSerializer prefixSerializer;

        InputFields(List<LogicalType> precedingTypes, int fieldCount) {
            startIndex = precedingTypes.size();
            endIndex = startIndex + fieldCount;
            prefixSerializer = new RowDataSerializer(precedingTypes.toArray(new LogicalType[0]));
        }

        boolean isPadded(RowData result) {
            return IntStream.range(startIndex, endIndex).allMatch(result::isNullAt);
        }

        /** Hashes the fields of the preceding inputs. */
        long hashPrefix(RowData result) {
            return Fingerprints.hashRow(
                    RESULT_SEED + startIndex, prefixSerializer.toBinaryRow(result));
        }
    }

    private PaddedResults(HashedState counts, JoinHistory history) {
        this.counts = counts;
        clock = history.store.context.clock;
        firstInputHasher = history.hashers.get(0);
        JoinOperatorAccessor.InputSide firstSide = history.sides.get(0);
        firstInputCopies =
                firstSide.hasUniqueKey() ? null : history.store.requireState(firstSide.stateName);
        List<RowType> inputTypes = MultiJoinAccessor.getInputTypes(history.joinOperator);
        List<LogicalType> fieldTypes = new ArrayList<>();
        for (int i = 0; i < inputTypes.size(); i++) {
            InputFields fields = new InputFields(fieldTypes, inputTypes.get(i).getFieldCount());
            inputTypes.get(i).getChildren().forEach(type -> fieldTypes.add(type.copy(true)));

            if (history.sides.get(i).isOptional) {
                optionalInputs.add(fields);
                if (history.getTtlMillis(i) > 0 && history.changelog.retractingInputs.contains(i)) {
                    retractingInputs.put(i, fields);
                }
            }
        }
        resultSerializer = new RowDataSerializer(fieldTypes.toArray(new LogicalType[0]));
    }

    static @Nullable PaddedResults createIfNeeded(JoinHistory history) throws Exception {
        boolean isNeeded =
                !history.changelog.isUpsertOutput
                        && history.sides.stream().anyMatch(side -> side.isOptional);
        // A count must outlive the rows of its result by one retention.
        long ttlMillis = ExpirySchedule.doubleTtl(history.getMaxTtlMillis());
        HashedState counts =
                HashedState.createIfExpiring(
                        history.store, "join-padded-results", isNeeded ? ttlMillis : 0);
        return counts == null ? null : new PaddedResults(counts, history);
    }

    /** Must be called before the join emits the results of a new row of its first input. */
    void markFirstInputRow(RowData row) throws Exception {
        long markerKey = getMarkerKey(row);
        TtlValue<Long> marker = counts.findLiveEntry(markerKey);
        long markerValue = marker == null ? 1 : marker.getUserValue() + 1;
        boolean isUncounted =
                marker == null ? hasStoredCopy(row) : marker.getUserValue() == UNCOUNTED;
        counts.entries.put(
                markerKey, isUncounted ? UNCOUNTED : markerValue, clock.getArrivalTime(0));
    }

    private boolean hasStoredCopy(RowData row) throws Exception {
        RowKind kind = row.getRowKind();
        row.setRowKind(RowKind.INSERT);
        boolean isStored = firstInputCopies != null && firstInputCopies.contains(row);
        row.setRowKind(kind);
        return isStored;
    }

    /** Must be called after the join has retracted the results of a row of its first input. */
    void unmarkFirstInputRow(RowData row) throws Exception {
        counts.removeCopy(getMarkerKey(row));
    }

    private long getMarkerKey(RowData rowOrResult) {
        return firstInputHasher.hashContent(rowOrResult);
    }

    long hashResult(RowData result) {
        return Fingerprints.hashRow(RESULT_SEED, resultSerializer.toBinaryRow(result));
    }

    /** Returns true if the result with {@code hash} is known to be emitted and not retracted. */
    boolean isEmitted(long hash) throws Exception {
        TtlValue<Long> count = counts.findLiveEntry(hash);
        return count != null && count.getUserValue() > 0;
    }

    /**
     * Counts {@code result}. Returns false if it retracts a result that was not emitted.
     *
     * @param isInputRetraction true if the join is removing a live row. A result that it retracts
     *     contains that row, so it needs no count of zero.
     */
    boolean recordResult(RowData result, boolean isInputRetraction) throws Exception {
        if (optionalInputs.stream().anyMatch(input -> input.isPadded(result))
                && !recordPaddedResult(result, isInputRetraction)) {
            return false;
        }
        for (InputFields input : retractingInputs.values()) {
            if (!input.isPadded(result) && RowDataUtil.isRetractMsg(result)) {
                counts.removeCopy(input.hashPrefix(result));
            } else if (!input.isPadded(result)) {
                counts.addCopy(input.hashPrefix(result), clock.getAccessTime());
            }
        }
        return true;
    }

    /**
     * Returns true if a result is downstream that has a row of {@code inputIndex} in place of the
     * nulls of {@code paddedResult}.
     */
    boolean hasEmittedMatch(int inputIndex, RowData paddedResult) throws Exception {
        return isEmitted(
                Objects.requireNonNull(retractingInputs.get(inputIndex)).hashPrefix(paddedResult));
    }

    private boolean recordPaddedResult(RowData result, boolean isInputRetraction) throws Exception {
        long hash = hashResult(result);
        TtlValue<Long> count = counts.findLiveEntry(hash);
        TtlValue<Long> marker = counts.findLiveEntry(getMarkerKey(result));
        if (marker != null && marker.getUserValue() == UNCOUNTED) {
            return true;
        }
        boolean isRetraction = RowDataUtil.isRetractMsg(result);
        if (isRetraction && (count == null || count.getUserValue() == 0)) {
            return count == null && marker == null;
        }
        if (isRetraction && isInputRetraction) {
            counts.removeCopy(hash);
            return true;
        }
        long newCount = (count == null ? 0 : count.getUserValue()) + (isRetraction ? -1 : 1);
        long timestamp =
                Math.max(
                        clock.getAccessTime(),
                        marker == null ? Long.MIN_VALUE : marker.getLastAccessTimestamp());
        counts.entries.put(hash, newCount, timestamp);
        return true;
    }
}
