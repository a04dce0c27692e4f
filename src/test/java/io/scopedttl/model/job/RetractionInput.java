// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A generated input of a {@link RetractionQuery}, with the rows that are live after each tick.
 *
 * @param ticks in order, {@link RetractionQueryGenerator#TICK_MILLIS} or a multiple apart
 */
public record RetractionInput(List<Tick> ticks, boolean usesRocksDb) {
    private static final int TICK_COUNT = 10;
    private static final int ID_COUNT = 6;

    /** A change of a table, with its event time. */
    public record Change(SourceTable table, Row row, long timeMillis) {}

    /**
     * Rows and then a watermark. Times are offsets from the start.
     *
     * @param timeMillis the processing time, and the watermark
     * @param parallelism the job restarts from a snapshot before the tick, unless this is 0
     * @param liveRows by table name, with the columns id, k, v, the event time and the arrival
     *     index
     */
    public record Tick(
            long timeMillis,
            int parallelism,
            List<Change> changes,
            Map<String, List<Row>> liveRows) {}

    private record StoredRow(Row row, long timeMillis, long eventTimeMillis, long arrivalIndex) {}

    public static RetractionInput generateInput(RetractionQuery query, long seed) {
        Generator generator = new Generator(query, new SeededRandom(seed));
        return new RetractionInput(
                IntStream.range(0, TICK_COUNT).mapToObj(generator::generateTick).toList(),
                seed % 5 == 0);
    }

    private static final class Generator {
        final RetractionQuery query;
        final SeededRandom random;
        final Map<String, Map<Object, StoredRow>> tables = new TreeMap<>();
        final List<StoredRow> waitingRows = new ArrayList<>();
        final Map<Object, StoredRow> firstRows = new LinkedHashMap<>();
        long timeMillis;
        long arrivalIndex;

        Generator(RetractionQuery query, SeededRandom random) {
            this.query = query;
            this.random = random;
            Arrays.stream(SourceTable.values())
                    .forEach(table -> tables.put(table.getSqlName(), new LinkedHashMap<>()));
            tables.put(RetractionQuery.INNER_COUNTS, new LinkedHashMap<>());
        }

        Tick generateTick(int index) {
            long watermark = timeMillis;
            timeMillis += random.chooseOne(1, 1, 1, 2, 5) * RetractionQueryGenerator.TICK_MILLIS;
            long rowTime =
                    timeMillis
                            + random.chooseOne(0, 0, 0, 1, 3, -2, -4, -9)
                                    * RetractionQueryGenerator.TICK_MILLIS;
            int parallelism = index == 0 || random.nextBoolean(20) ? random.nextInt(1, 4) : 0;
            // An inner scope's result is no older than its watermark, which a restart resets.
            long resultTime = parallelism > 0 ? rowTime : Math.max(rowTime, watermark);
            long firstArrivalIndex = arrivalIndex;
            List<Change> changes = new ArrayList<>();
            for (int i = random.nextInt(16); i > 0; i--) {
                generateChange(
                        random.chooseOne(SourceTable.values()), rowTime, resultTime, changes);
            }
            Map<String, List<Row>> liveRows = new TreeMap<>();
            tables.forEach((name, rows) -> liveRows.put(name, selectLiveRows(name, rows.values())));
            if (resultTime == rowTime) {
                tables.get("ev").values().stream()
                        .filter(stored -> stored.arrivalIndex >= firstArrivalIndex)
                        .forEach(waitingRows::add);
            }
            liveRows.put(
                    RetractionQuery.FIRST_CANDIDATES,
                    query.deduplicatesAtWatermark() ? releaseFirstRows() : liveRows.get("ev"));
            return new Tick(timeMillis, parallelism, changes, liveRows);
        }

        /** Returns the first row of each k that was not late, and that a watermark has passed. */
        List<Row> releaseFirstRows() {
            waitingRows.stream()
                    .filter(stored -> stored.eventTimeMillis <= timeMillis)
                    .sorted(Comparator.comparingLong(StoredRow::eventTimeMillis))
                    .forEach(stored -> firstRows.putIfAbsent(stored.row.getField(1), stored));
            return selectLiveRows("ev", firstRows.values());
        }

        void generateChange(
                SourceTable table, long rowTime, long resultTime, List<Change> changes) {
            long id = random.nextInt(ID_COUNT);
            Long k = random.nextBoolean(10) ? null : (Long) random.nextLong(3);
            Row row = Row.of(id, k, random.nextBoolean(10) ? null : (Long) random.nextLong(6));
            Map<Object, StoredRow> rows = tables.get(table.getSqlName());
            StoredRow previous = table.isAppendOnly() ? null : rows.remove(id);
            boolean isDelete = previous != null && random.nextBoolean(25);
            if (isDelete || (previous != null && table == SourceTable.CDC)) {
                // The time is a column, and Flink's operators need a retraction that equals its
                // row.
                // So it may differ only where RETRACT_ON_EXPIRY retracts the stored row instead.
                boolean isExempt = query.ttlMillisByTable().getOrDefault(table, 0L) == 0;
                changes.add(
                        new Change(
                                table,
                                withKind(
                                        previous.row,
                                        isDelete ? RowKind.DELETE : RowKind.UPDATE_BEFORE),
                                isExempt ? previous.eventTimeMillis : rowTime));
            }
            if (!isDelete) {
                changes.add(
                        new Change(
                                table,
                                withKind(
                                        row,
                                        previous == null ? RowKind.INSERT : RowKind.UPDATE_AFTER),
                                rowTime));
                rows.put(table.isAppendOnly() ? arrivalIndex : id, createStoredRow(row, rowTime));
            }
            if (table == SourceTable.EV) {
                Map<Object, StoredRow> counts = tables.get(RetractionQuery.INNER_COUNTS);
                long count = counts.containsKey(k) ? counts.get(k).row.<Long>getFieldAs(2) : 0;
                counts.put(k, createStoredRow(Row.of(k, k, count + 1), resultTime));
            }
        }

        StoredRow createStoredRow(Row row, long eventTimeMillis) {
            return new StoredRow(
                    row,
                    query.isEventTime() ? eventTimeMillis : timeMillis,
                    eventTimeMillis,
                    arrivalIndex++);
        }

        List<Row> selectLiveRows(String name, Collection<StoredRow> rows) {
            long ttlMillis =
                    name.equals(RetractionQuery.INNER_COUNTS)
                            ? query.ttlMillis()
                            : query.ttlMillisByTable()
                                    .getOrDefault(
                                            SourceTable.valueOf(name.toUpperCase(Locale.ROOT)), 0L);
            return rows.stream()
                    .filter(stored -> ttlMillis == 0 || stored.timeMillis + ttlMillis > timeMillis)
                    .map(stored ->
                            Row.join(
                                    stored.row,
                                    Row.of(stored.eventTimeMillis, stored.arrivalIndex)))
                    .toList();
        }

        static Row withKind(Row row, RowKind kind) {
            Row copy = Row.copy(row);
            copy.setKind(kind);
            return copy;
        }
    }
}
