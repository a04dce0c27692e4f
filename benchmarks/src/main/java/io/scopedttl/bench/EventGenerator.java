// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.util.Arrays;
import java.util.Base64;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Generates the table {@code events}, which models an auction site: of each 50 events, one is a new
 * person, three are new auctions and the rest are bids on recent auctions. The column k follows
 * {@code keyDistribution}, j increments every two rows, and v is one of 1,000 random values.
 */
record EventGenerator(KeyDistribution keyDistribution, double intervalMillis, int labelBytes)
        implements InputGenerator {
    private static final String COLUMNS =
            "kind INT, id BIGINT, who BIGINT, price BIGINT, category BIGINT, label STRING, place STRING,"
                    + " ts TIMESTAMP(3), expires TIMESTAMP(3), k BIGINT, j BIGINT, v BIGINT";

    private static final int EVENTS_PER_ROUND = 50;
    private static final int AUCTIONS_PER_ROUND = 3;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_PEOPLE = 1000;
    private static final StringData[] LOCATIONS = toStringData("OR", "ID", "CA", "WA", "AZ", "WY");
    private static final StringData[] LABELS =
            toStringData("Apple", "Google", "Facebook", "Baidu", "web", "app");

    EventGenerator(KeyDistribution keyDistribution) {
        this(keyDistribution, 0.1, 0);
    }

    @Override
    public String getColumns() {
        return COLUMNS;
    }

    @Override
    public void registerViews(StreamTableEnvironment tableEnv, DataStream<RowData> rows) {
        tableEnv.createTemporaryView(
                "events", rows, Schema.newBuilder().watermark("ts", "SOURCE_WATERMARK()").build());
    }

    @Override
    public void emitEvent(long eventIndex, Consumer<RowData> output) {
        output.accept(createRow(eventIndex));
    }

    private RowData createRow(long n) {
        long random = computeHash(n);
        long round = n / EVENTS_PER_ROUND;
        int indexInRound = (int) (n % EVENTS_PER_ROUND);
        int kind = indexInRound == 0 ? 0 : indexInRound <= AUCTIONS_PER_ROUND ? 1 : 2;
        long newestAuction =
                round * AUCTIONS_PER_ROUND + Math.min(indexInRound, AUCTIONS_PER_ROUND);
        long id =
                kind == 0
                        ? round
                        : kind == 1
                                ? newestAuction
                                : Math.max(1, newestAuction - toBoundedLong(random, OPEN_AUCTIONS));
        long timestampMillis = getTimestampMillis(n);
        return GenericRowData.of(
                kind,
                id,
                Math.max(0, round - toBoundedLong(computeHash(random), ACTIVE_PEOPLE)),
                (long) Math.pow(10, 2 + (random >>> 40) * 6.0 / (1 << 24)),
                10 + (random >>> 8) % 5,
                createLabel(random),
                LOCATIONS[(int) ((random >>> 24) % LOCATIONS.length)],
                TimestampData.fromEpochMillis(timestampMillis),
                TimestampData.fromEpochMillis(timestampMillis + 100 + (random >>> 32) % 200),
                keyDistribution.generateKey(n, toUnitInterval(computeHash(random + 1))),
                n / 2,
                (computeHash(random + 2) >>> 1) % 1000);
    }

    /**
     * Returns one of {@code LABELS} if {@code labelBytes} is 0, or else a random label of {@code
     * labelBytes} bytes that does not compress.
     */
    private StringData createLabel(long random) {
        if (labelBytes == 0) {
            return LABELS[(int) ((random >>> 16) % LABELS.length)];
        }
        byte[] bytes = new byte[labelBytes * 3 / 4];
        new SplittableRandom(random).nextBytes(bytes);
        return StringData.fromBytes(Base64.getEncoder().encode(bytes));
    }

    private static long toBoundedLong(long random, int bound) {
        return (long) (toUnitInterval(random) * bound);
    }

    private static double toUnitInterval(long random) {
        return (random >>> 11) / (double) (1L << 53);
    }

    @Override
    public long getTimestampMillis(long n) {
        return START_MILLIS + (long) (n * intervalMillis);
    }

    static long computeHash(long n) {
        return new SplittableRandom(n).nextLong();
    }

    private static StringData[] toStringData(String... texts) {
        return Arrays.stream(texts).map(StringData::fromString).toArray(StringData[]::new);
    }
}
