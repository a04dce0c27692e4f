// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.flink.types.RowKind;

/** Models an operator that expires all state of a key atomically. */
final class AtomicKeyModel extends OperatorModel {
    /**
     * How the operator's output is consumed.
     *
     * @param emitsRetractions whether each update is preceded by a retraction
     * @param isExternal whether the output reaches a sink or a DataStream with no stateful operator
     *     in between
     */
    record OutputContract(boolean emitsRetractions, boolean isExternal) {}

    private final int[] inputKey;
    private final int[] outputKey;
    private final Supplier<KeyModel> keyModelFactory;
    private final ExpiryTimeline timeline;
    private final OutputContract outputContract;

    /**
     * Maps an input row to the last earlier tick at which another key may have refreshed its key,
     * or -1.
     */
    private final ToIntFunction<RowChange> groupRefreshTicks;

    AtomicKeyModel(
            int[] inputKey,
            int[] outputKey,
            Supplier<KeyModel> keyModelFactory,
            ExpiryTimeline timeline,
            OutputContract outputContract,
            ToIntFunction<RowChange> groupRefreshTicks) {
        this.groupRefreshTicks = groupRefreshTicks;
        this.inputKey = inputKey;
        this.outputKey = outputKey;
        this.keyModelFactory = keyModelFactory;
        this.timeline = timeline;
        this.outputContract = outputContract;
    }

    @Override
    List<Object> getKey(RowChange change) {
        return RowChange.projectRow(change.row(), change.isOutput() ? outputKey : inputKey);
    }

    @Override
    KeyTracker createKeyTracker() {
        return new AtomicKeyTracker();
    }

    /** Tracks every key model that is consistent with the key's output so far. */
    private final class AtomicKeyTracker implements KeyTracker {
        /** True if the key may have no state, because its last row was late. */
        private boolean mayHaveDroppedRow;

        private final List<KeyModel> candidates = new ArrayList<>();
        private final List<List<Object>> unretractedRows = new ArrayList<>();
        private final List<List<Object>> unretractedInputRows = new ArrayList<>();
        private final Map<List<Object>, Integer> lastSentTicks = new HashMap<>();

        @Override
        public void processTick(int tick, List<RowChange> in, List<RowChange> out)
                throws OutputMismatchException {
            recordOutput(out, tick);
            boolean mayRestart =
                    candidates.isEmpty()
                            || mayHaveDroppedRow
                            || !in.isEmpty()
                                    && candidates.stream()
                                            .anyMatch(keyModel ->
                                                    timeline.mayBeExpired(
                                                            keyModel.earliestRefreshTick, tick));
            int groupTick = in.isEmpty() ? -1 : groupRefreshTicks.applyAsInt(in.get(0));
            boolean isExpired =
                    candidates.removeIf(keyModel ->
                            timeline.mustBeExpired(
                                    Math.max(groupTick, keyModel.latestRefreshTick), tick))
                            && candidates.isEmpty();
            mayHaveDroppedRow = false;
            boolean mayBeAbsent = mayRestart || isExpired;
            if (mayBeAbsent && !timeline.mustBeDropped(tick)) {
                KeyModel keyModel = keyModelFactory.get();
                keyModel.earliestRefreshTick = timeline.getRowTick(tick);
                keyModel.latestRefreshTick = tick;
                keyModel.expiredInputRows = List.copyOf(unretractedInputRows);
                candidates.add(keyModel);
            }
            recordInput(in);
            List<OutputMismatchException> mismatches = new ArrayList<>();
            for (KeyModel keyModel : List.copyOf(candidates)) {
                try {
                    applyTick(keyModel, tick, in, out);
                } catch (OutputMismatchException mismatch) {
                    mismatches.add(mismatch);
                    candidates.remove(keyModel);
                }
            }
            if (mayBeAbsent && timeline.mayBeDropped(tick)) {
                if (out.isEmpty()) {
                    mayHaveDroppedRow = true;
                }
                mismatches.add(
                        new OutputMismatchException(
                                "late row of a closed period", "emitted " + out));
            }
            if (candidates.isEmpty() && !mayHaveDroppedRow) {
                String keyStatus =
                        isExpired
                                ? "a key that must be gone"
                                : mismatches.size() > 1 ? "a key that may be gone" : "a live key";
                throw new OutputMismatchException(
                        mismatches.get(0).kind + ", " + keyStatus,
                        mismatches.stream()
                                .map(OutputMismatchException::getMessage)
                                .collect(Collectors.joining("; or, afresh, ")));
            }
        }

        @Override
        public boolean isKeepAliveOverdue(int tick) {
            return outputContract.isExternal
                    && !mayHaveDroppedRow
                    && timeline.getRowTick(tick) == tick
                    && candidates.stream().allMatch(keyModel -> hasOverdueRow(keyModel, tick));
        }

        private void recordInput(List<RowChange> in) {
            for (RowChange change : in) {
                if (change.isKeepAlive()) {
                    continue;
                }
                if (change.isAccumulate()) {
                    unretractedInputRows.add(change.row());
                } else {
                    unretractedInputRows.remove(change.row());
                }
            }
        }

        private void recordOutput(List<RowChange> out, int tick) throws OutputMismatchException {
            for (RowChange change : out) {
                if (change.isAccumulate()) {
                    unretractedRows.add(change.row());
                    lastSentTicks.put(change.row(), tick);
                } else if (!unretractedRows.remove(change.row())
                        && outputContract.emitsRetractions) {
                    throw new OutputMismatchException(
                            "retraction of a row that was not emitted", change.toString());
                }
            }
        }

        private boolean hasOverdueRow(KeyModel keyModel, int tick) {
            return !keyModel.isUnconstrained
                    && keyModel.repeatsResult()
                    && keyModel.resultRows.stream()
                            .anyMatch(row ->
                                    timeline.isKeepAliveOverdue(lastSentTicks.get(row), tick));
        }
    }

    private void applyTick(KeyModel keyModel, int tick, List<RowChange> in, List<RowChange> out)
            throws OutputMismatchException {
        for (RowChange change : in) {
            keyModel.earliestRefreshTick =
                    keyModel.isRefreshedBy(change)
                            ? Math.max(keyModel.earliestRefreshTick, timeline.getRowTick(tick))
                            : keyModel.earliestRefreshTick;
            keyModel.latestRefreshTick =
                    keyModel.mayBeRefreshedBy(change, tick) ? tick : keyModel.latestRefreshTick;
            if (change.isKeepAlive()) {
                keyModel.refreshEntries(change.row(), tick);
            } else if (!keyModel.isUnconstrained) {
                keyModel.applyChange(change, tick);
            }
        }
        if (!keyModel.isUnconstrained) {
            for (RowChange change : out) {
                applyOutputChange(keyModel, change);
            }
            keyModel.checkOutput(out, tick);
        }
    }

    private void applyOutputChange(KeyModel keyModel, RowChange change)
            throws OutputMismatchException {
        List<Object> row = change.row();
        if (!change.isAccumulate() && keyModel.resultRows.remove(row)) {
            return;
        }
        boolean replaced =
                !outputContract.emitsRetractions
                        && change.kind() != RowKind.INSERT
                        && keyModel.resultRows.removeIf(old ->
                                keyModel.getRowIdentity(old).equals(keyModel.getRowIdentity(row)));
        if (change.isAccumulate()) {
            keyModel.resultRows.add(row);
        } else if (!replaced) {
            throw new OutputMismatchException(
                    "retraction of a row that is not in the result",
                    "emitted " + change + " but the result is " + keyModel.resultRows);
        }
    }
}
