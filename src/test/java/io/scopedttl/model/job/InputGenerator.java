// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.model.job.JobInput.ControlEvent;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.JobInput.Write;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Generates inputs whose gaps are close to a query's retentions. */
public final class InputGenerator {

    private static final long MIN_GAP_MILLIS = 3 * Query.BATCH_MILLIS;

    /** In multiples of the shortest retention; over three times the longest. */
    private static final long RESTART_GAP_RETENTIONS = 64;

    private enum InputPattern {
        /** The entire input is shorter than the shortest retention. */
        SHORT,
        /** The input is long, but every row is resent within the shortest retention. */
        HEARTBEATS,
        /** Keys stay active, while individual rows and values age. */
        ACTIVE_KEYS,
        /**
         * One key gets many rows, and then loses its highest or lowest ones, so rarely that an
         * entry survives only one gap.
         */
        PROMOTIONS,
        GAPS,
        /** Two short sequences of rows, between which all state expires. */
        RESTART
    }

    private final SeededRandom random;
    private final Query query;
    private final InputPattern pattern;
    private final List<SourceTable> tables;
    private final List<Long> retentions;
    private final int idCount;
    private final int keyCount;
    private final int valueCount;
    private final List<Write> previousWrites = new ArrayList<>();

    private InputGenerator(Query query, long seed) {
        this.query = query;
        random = new SeededRandom(seed);
        InputPattern continuousPattern =
                query.hasTrait(Trait.EXPIRES_ACTIVE_ROWS)
                        ? InputPattern.ACTIVE_KEYS
                        : InputPattern.HEARTBEATS;
        pattern =
                random.chooseOne(
                        InputPattern.SHORT,
                        continuousPattern,
                        continuousPattern,
                        InputPattern.ACTIVE_KEYS,
                        InputPattern.GAPS,
                        InputPattern.GAPS,
                        InputPattern.PROMOTIONS,
                        InputPattern.RESTART);
        tables = Stream.of(SourceTable.values()).filter(query::readsTable).toList();
        retentions =
                Stream.concat(
                                Stream.of(query.baseTtlMillis()),
                                query.hints().stream().map(Query.Hint::millis))
                        .filter(millis -> millis > 0)
                        .toList();
        idCount = pattern == InputPattern.PROMOTIONS ? 11 : random.chooseOne(2, 4, 8);
        keyCount = pattern == InputPattern.PROMOTIONS ? 1 : random.chooseOne(1, 2, 3);
        valueCount = pattern == InputPattern.PROMOTIONS ? 4 : random.chooseOne(2, 4, 9);
    }

    public static JobInput generateInput(Query query, long seed) {
        return new InputGenerator(query, seed).generateTicks();
    }

    private JobInput generateTicks() {
        boolean usesEventTime = query.hasTrait(Trait.EVENT_TIME);
        double clockRate = usesEventTime ? random.chooseOne(1.0, 1.0, 0.01, 3.0) : 1;
        boolean allowsOutliers =
                usesEventTime
                        && !query.hasTrait(Trait.READS_ROW_TIME)
                        && !query.hasTrait(Trait.PERIOD_KEY)
                        && pattern != InputPattern.RESTART;
        boolean hasInvalidTimestamps = allowsOutliers && random.nextBoolean(35);
        // Changed retentions may split or merge duplicate subplans, which makes the savepoint
        // incompatible.
        boolean changesRetentions =
                random.nextBoolean(25) && !query.hasTrait(Trait.DUPLICATE_AGGREGATES);
        int restorePercent = changesRetentions ? 12 : random.chooseOne(0, 0, 8);
        Deployment start = generateDeployment(changesRetentions);
        List<Tick> ticks = new ArrayList<>();
        long processingTimeMillis = 0;
        long eventTimeMillis = 0;
        int tickCount =
                (int)
                        (pattern == InputPattern.HEARTBEATS
                                ? random.nextLongBetween(5, 10)
                                : random.nextLongBetween(8, 24));
        for (int i = 0; i < tickCount; i++) {
            long gapMillis =
                    Math.max(MIN_GAP_MILLIS, generateGapMillis(tickCount, eventTimeMillis, ticks));
            eventTimeMillis += gapMillis;
            processingTimeMillis += Math.max(MIN_GAP_MILLIS, (long) (gapMillis * clockRate));
            ControlEvent controlEvent =
                    random.nextBoolean(10) ? ControlEvent.CHECKPOINT : ControlEvent.NONE;
            if (pattern == InputPattern.HEARTBEATS) {
                controlEvent = ControlEvent.HEARTBEAT;
            } else if (hasInvalidTimestamps && clockRate == 1 && i > 0 && random.nextBoolean(8)) {
                controlEvent = ControlEvent.BAD_WATERMARK;
            }
            Deployment restore =
                    i > 0 && random.nextBoolean(restorePercent)
                            ? generateDeployment(changesRetentions)
                            : null;
            boolean early =
                    allowsOutliers
                            && !hasInvalidTimestamps
                            && pattern != InputPattern.HEARTBEATS
                            && random.nextBoolean(2);
            List<Write> writes = early ? generateEarlyRow() : generateWrites(hasInvalidTimestamps);
            if (pattern == InputPattern.RESTART && (i == tickCount / 2 - 1 || i == tickCount / 2)) {
                // Rows that wait for a watermark are released before the gap.
                writes = List.of();
            } else if (query.hasTrait(Trait.PERIOD_KEY) && i > 0 && random.nextBoolean(30)) {
                writes = generateLateRow(eventTimeMillis, ticks);
            }
            ticks.add(
                    new Tick(processingTimeMillis, eventTimeMillis, writes, controlEvent, restore));
        }
        return new JobInput(random.nextBoolean(4), start, ticks);
    }

    private Deployment generateDeployment(boolean changesRetentions) {
        return new Deployment(
                random.chooseOne(1, 1, 2, 3), changesRetentions && random.nextBoolean(50));
    }

    private long generateGapMillis(int tickCount, long now, List<Tick> previousTicks) {
        long baseTtlMillis = query.baseTtlMillis();
        return switch (pattern) {
            case SHORT -> random.nextLongBetween(0, baseTtlMillis * 9 / 10 / tickCount);
            case RESTART ->
                    previousTicks.size() == tickCount / 2
                            ? RESTART_GAP_RETENTIONS * baseTtlMillis
                            : baseTtlMillis / 16;
            case PROMOTIONS ->
                    random.chooseElement(retentions) * random.nextLongBetween(60, 95) / 100;
            case HEARTBEATS -> baseTtlMillis * random.chooseOne(3, 20, 45, 45, 70, 95, 95) / 100;
            case ACTIVE_KEYS ->
                    random.nextBoolean(25)
                            ? random.nextLongBetween(0, baseTtlMillis / 16)
                            : random.nextLongBetween(0, baseTtlMillis * 2 / 3);
            case GAPS -> {
                long ttl = random.chooseElement(retentions);
                if (random.nextBoolean(55) || previousTicks.isEmpty()) {
                    yield random.nextLongBetween(
                            0, random.chooseOne(ttl / 16, ttl / 4, ttl / 4, ttl, 3 * ttl));
                }
                // Advance to an expiry boundary of the rows written at one of the last ticks.
                long tickDistance = random.nextLongBetween(1, Math.min(3, previousTicks.size()));
                long writeTimeMillis =
                        previousTicks
                                .get(previousTicks.size() - (int) tickDistance)
                                .eventTimeMillis();
                long boundaryMillis = random.chooseOne(ttl, ttl, ttl * 3 / 2);
                long offsetMillis =
                        random.chooseOne(-1L, 0L, random.nextLongBetween(-ttl / 16, ttl / 4));
                yield writeTimeMillis + boundaryMillis + offsetMillis - now;
            }
        };
    }

    private List<Write> generateWrites(boolean hasInvalidTimestamps) {
        List<Write> writes = new ArrayList<>();
        int writeCount = random.chooseOne(0, 1, 1, 1, 2, 2, 3, 4);
        if (pattern == InputPattern.PROMOTIONS) {
            writeCount = previousWrites.isEmpty() ? 20 : 1;
        }
        for (int i = writeCount; i > 0; i--) {
            Write write =
                    !previousWrites.isEmpty() && random.nextBoolean(25)
                            ? random.chooseElement(previousWrites)
                            : generateWrite();
            previousWrites.add(write);
            long skewMillis = 0;
            if (hasInvalidTimestamps && random.nextBoolean(8)) {
                skewMillis = Write.INVALID_SKEW_MILLIS;
            } else if (query.hasTrait(Trait.EVENT_TIME) || query.hasTrait(Trait.READS_ROW_TIME)) {
                skewMillis =
                        random.chooseOne(
                                0L,
                                0L,
                                -random.nextLongBetween(
                                        0, 2 * JobInput.getWatermarkLagMillis(query)));
            }
            writes.add(
                    new Write(
                            write.table(),
                            write.isDelete(),
                            write.id(),
                            write.k(),
                            write.v(),
                            skewMillis));
        }
        if (pattern == InputPattern.PROMOTIONS) {
            generateExtremumDeletion().ifPresent(writes::add);
        }
        return writes;
    }

    /**
     * Generates a row far ahead of the watermark. Its values are unique, so that it affects few
     * keys of other rows.
     */
    private List<Write> generateEarlyRow() {
        return List.of(
                new Write(
                        random.chooseElement(tables),
                        false,
                        12,
                        12L,
                        12L,
                        8 * query.baseTtlMillis()));
    }

    /**
     * Generates a row with the time of an earlier tick, or about one retention behind the
     * watermark.
     */
    private List<Write> generateLateRow(long now, List<Tick> previousTicks) {
        long skewMillis =
                random.nextBoolean(70)
                        ? random.chooseElement(previousTicks).eventTimeMillis() - now
                        : random.nextLongBetween(-1, 1)
                                - random.chooseElement(retentions)
                                - JobInput.getWatermarkLagMillis(query);
        Write write = generateWrite();
        return List.of(
                new Write(write.table(), false, write.id(), write.k(), write.v(), skewMillis));
    }

    private Optional<Write> generateExtremumDeletion() {
        Map<List<Object>, Write> lastWrites = new LinkedHashMap<>();
        previousWrites.forEach(write -> lastWrites.put(List.of(write.table(), write.id()), write));
        long sign = query.insert().contains("MIN(v)") ? -1 : 1;
        Optional<Write> deletion =
                lastWrites.values().stream()
                        .filter(write ->
                                !write.table().isAppendOnly()
                                        && !write.isDelete()
                                        && write.v() != null)
                        .max(Comparator.comparingLong(write -> sign * write.v()))
                        .map(write ->
                                new Write(
                                        write.table(), true, write.id(), write.k(), write.v(), 0));
        deletion.ifPresent(previousWrites::add);
        return deletion;
    }

    private Write generateWrite() {
        SourceTable table = random.chooseElement(tables);
        return new Write(
                table,
                !table.isAppendOnly()
                        && pattern != InputPattern.PROMOTIONS
                        && random.nextBoolean(25),
                random.nextLongBetween(1, idCount),
                random.nextBoolean(5) ? null : random.nextLongBetween(1, keyCount),
                random.nextBoolean(10) ? null : random.nextLongBetween(1, valueCount),
                0);
    }
}
