// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Models a left temporal join on event time. Each probe row is emitted once, with the version that
 * was valid at its time, or with none if that may have expired.
 */
final class TemporalJoinModel extends OperatorModel {
    private final int[][] keys;
    private final int[] timeColumns;
    private final int probeFieldCount;
    private final ExpiryTimeline timeline;

    /** {@code timeline} is that of the versioned table. */
    TemporalJoinModel(OperatorDescription join, ExpiryTimeline timeline) {
        keys = new int[][] {join.getStateKeyColumns(0), join.getStateKeyColumns(1)};
        timeColumns =
                IntStream.of(0, 1)
                        .map(inputIndex ->
                                join.node().getInput(inputIndex).rowType().getFieldIndex("ts"))
                        .toArray();
        probeFieldCount = join.node().getInput(0).rowType().getFieldCount();
        this.timeline = timeline;
    }

    @Override
    List<Object> getKey(RowChange change) {
        return RowChange.projectRow(change.row(), keys[Math.max(0, change.inputIndex())]);
    }

    @Override
    KeyTracker createKeyTracker() {
        return new TemporalKeyTracker();
    }

    private long getTimeMillis(RowChange input) {
        return (Long) input.row().get(timeColumns[input.inputIndex()]);
    }

    /** Returns true for a row that was behind the watermark when it arrived. */
    private boolean isLate(RowChange input) {
        return getTimeMillis(input) <= timeline.getWatermarkMillis(input.tick());
    }

    private final class TemporalKeyTracker implements KeyTracker {
        private final List<RowChange> waitingRows = new ArrayList<>();
        private final NavigableMap<Long, RowChange> versions = new TreeMap<>();

        /** The last tick at which a row may have refreshed the key, or null before the first. */
        private Integer lastAccessTick;

        /** The versions that arrived before this tick must have expired. */
        private int firstRetainedTick;

        @Override
        public void processTick(int tick, List<RowChange> in, List<RowChange> out)
                throws OutputMismatchException {
            // A version is needed until the rows that wait for it are released.
            if (lastAccessTick != null
                    && waitingRows.isEmpty()
                    && !timeline.isWaitingForOtherInput(tick)
                    && timeline.mustBeExpired(lastAccessTick, tick)) {
                firstRetainedTick = tick;
            }
            lastAccessTick = lastAccessTick == null ? tick : Math.max(lastAccessTick, tick);
            // A tick's watermark precedes its rows.
            for (RowChange result : out) {
                checkResult(result.row(), tick);
            }
            checkWaitingRows(tick);
            for (RowChange change : in) {
                if (change.inputIndex() == 0) {
                    waitingRows.add(change);
                } else if (!change.isKeepAlive()) {
                    versions.put(getTimeMillis(change), change);
                    recordRelease(change);
                }
            }
        }

        /** In processing time, the watermark that passes {@code version} refreshes a live key. */
        private void recordRelease(RowChange version) {
            // A version that is already behind the watermark waits for the next one.
            int releaseTick =
                    Math.max(version.tick() + 1, timeline.findReleaseTick(getTimeMillis(version)));
            if (releaseTick < timeline.getTickCount()
                    && !timeline.getRetentionAt(releaseTick).eventTime()
                    && !timeline.mustBeExpired(version.tick(), releaseTick)) {
                lastAccessTick = Math.max(lastAccessTick, releaseTick);
            }
        }

        @Override
        public void finishInput() throws OutputMismatchException {
            checkWaitingRows(timeline.getTickCount() - 1);
        }

        private void checkWaitingRows(int tick) throws OutputMismatchException {
            for (RowChange probe : waitingRows) {
                if (!isLate(probe) && timeline.findReleaseTick(getTimeMillis(probe)) <= tick) {
                    throw new OutputMismatchException("waiting row is lost", probe.toString());
                }
            }
        }

        private void checkResult(List<Object> result, int tick) throws OutputMismatchException {
            RowChange probe =
                    waitingRows.stream()
                            .filter(change ->
                                    change.row().equals(result.subList(0, probeFieldCount)))
                            .findFirst()
                            .orElseThrow(() ->
                                    new OutputMismatchException(
                                            "result without a waiting row", result.toString()));
            waitingRows.remove(probe);
            Map.Entry<Long, RowChange> entry = versions.floorEntry(getTimeMillis(probe));
            RowChange version =
                    entry != null && entry.getValue().isAccumulate() ? entry.getValue() : null;
            List<Object> actual = result.subList(probeFieldCount, result.size());
            boolean isValid =
                    actual.stream().allMatch(Objects::isNull)
                            ? version == null || timeline.mayBeExpired(version.tick(), tick)
                            : version != null
                                    && version.row().equals(actual)
                                    && version.tick() >= firstRetainedTick;
            if (!isValid && !isLate(probe)) {
                throw new OutputMismatchException(
                        "incorrect version", "actual " + result + ", valid version " + version);
            }
        }
    }
}
