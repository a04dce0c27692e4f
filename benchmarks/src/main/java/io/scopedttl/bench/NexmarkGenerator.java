// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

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
 * Generates the views {@code person}, {@code auction} and {@code bid}. The schemas, event mix,
 * sizes and distributions are the defaults of the Nexmark suite for Flink,
 * https://github.com/nexmark/nexmark.
 *
 * @param eventsPerSecond the rate in event time, which determines the timestamps and the length of
 *     auctions; it does not throttle the source
 */
record NexmarkGenerator(long eventsPerSecond) implements InputGenerator {
    /** An epoch is 1 person, then 3 auctions, then 46 bids. */
    private static final int EVENTS_PER_EPOCH = 50;

    private static final int AUCTIONS_PER_EPOCH = 3;
    private static final long FIRST_ID = 1000;
    private static final long FIRST_CATEGORY = 10;
    private static final int CATEGORY_COUNT = 5;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_PEOPLE = 1000;

    /** The number of future ids that an event may reference. */
    private static final int ID_LOOKAHEAD = 10;

    /** Each range of this many ids has one hot auction, or one hot seller and one hot bidder. */
    private static final int IDS_PER_HOT_ID = 100;

    private static final double HOT_AUCTION_PROBABILITY = 0.5;
    private static final double HOT_PERSON_PROBABILITY = 0.75;
    private static final int PERSON_BYTES = 200;
    private static final int AUCTION_BYTES = 500;
    private static final int BID_BYTES = 100;

    @Override
    public String getColumns() {
        return """
        event_type INT,
        person ROW<id BIGINT, name STRING, emailAddress STRING, creditCard STRING,
          city STRING, state STRING, `dateTime` TIMESTAMP(3), extra STRING>,
        auction ROW<id BIGINT, itemName STRING, description STRING, initialBid BIGINT,
          reserve BIGINT, `dateTime` TIMESTAMP(3), expires TIMESTAMP(3), seller BIGINT,
          category BIGINT, extra STRING>,
        bid ROW<auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING,
          `dateTime` TIMESTAMP(3), extra STRING>,
        `dateTime` TIMESTAMP(3)\
        """;
    }

    @Override
    public void registerViews(StreamTableEnvironment tableEnv, DataStream<RowData> rows) {
        tableEnv.createTemporaryView(
                "nexmark",
                rows,
                Schema.newBuilder().watermark("dateTime", "SOURCE_WATERMARK()").build());
        tableEnv.executeSql(
                """
                CREATE VIEW person AS SELECT person.id, person.name, person.emailAddress,
                  person.creditCard, person.city, person.state, `dateTime`, person.extra
                FROM nexmark WHERE event_type = 0\
                """);
        tableEnv.executeSql(
                """
                CREATE VIEW auction AS SELECT auction.id, auction.itemName, auction.description,
                  auction.initialBid, auction.reserve, `dateTime`, auction.expires, auction.seller,
                  auction.category, auction.extra
                FROM nexmark WHERE event_type = 1\
                """);
        tableEnv.executeSql(
                """
                CREATE VIEW bid AS SELECT bid.auction, bid.bidder, bid.price, bid.channel, bid.url,
                  `dateTime`, bid.extra
                FROM nexmark WHERE event_type = 2\
                """);
    }

    @Override
    public long getTimestampMillis(long eventIndex) {
        return START_MILLIS + eventIndex * 1000 / eventsPerSecond;
    }

    @Override
    public void emitEvent(long eventIndex, Consumer<RowData> output) {
        var random = new SplittableRandom(EventGenerator.computeHash(eventIndex));
        var time = TimestampData.fromEpochMillis(getTimestampMillis(eventIndex));
        long epoch = eventIndex / EVENTS_PER_EPOCH;
        long offset = eventIndex % EVENTS_PER_EPOCH;
        int eventType = offset == 0 ? 0 : offset <= AUCTIONS_PER_EPOCH ? 1 : 2;
        var row = new GenericRowData(5);
        row.setField(0, eventType);
        row.setField(
                1 + eventType,
                switch (eventType) {
                    case 0 -> createPerson(random, epoch, time);
                    case 1 -> createAuction(random, eventIndex, time);
                    default -> createBid(random, epoch, time);
                });
        row.setField(4, time);
        output.accept(row);
    }

    private static RowData createPerson(SplittableRandom random, long epoch, TimestampData time) {
        String name = NexmarkStrings.generateName(random);
        String email = NexmarkStrings.generateEmailAddress(random);
        String card = NexmarkStrings.generateCreditCard(random);
        String city = NexmarkStrings.selectCity(random);
        String state = NexmarkStrings.selectState(random);
        int usedBytes = Long.BYTES + (name + email + card + city + state).length();
        return GenericRowData.of(
                FIRST_ID + epoch,
                StringData.fromString(name),
                StringData.fromString(email),
                StringData.fromString(card),
                StringData.fromString(city),
                StringData.fromString(state),
                time,
                NexmarkStrings.generatePadding(random, PERSON_BYTES - usedBytes));
    }

    private RowData createAuction(SplittableRandom random, long eventIndex, TimestampData time) {
        long epoch = eventIndex / EVENTS_PER_EPOCH;
        // On average, an auction stays open until OPEN_AUCTIONS more have been created.
        long meanLengthMillis =
                getTimestampMillis(
                                eventIndex + OPEN_AUCTIONS * EVENTS_PER_EPOCH / AUCTIONS_PER_EPOCH)
                        - time.getMillisecond();
        long lengthMillis = 1 + random.nextLong(Math.max(1, 2 * meanLengthMillis));
        String itemName = NexmarkStrings.generateText(random, 20);
        String description = NexmarkStrings.generateText(random, 100);
        long initialBid = generatePrice(random);
        int usedBytes = 6 * Long.BYTES + itemName.length() + description.length();
        return GenericRowData.of(
                FIRST_ID + epoch * AUCTIONS_PER_EPOCH + eventIndex % EVENTS_PER_EPOCH - 1,
                StringData.fromString(itemName),
                StringData.fromString(description),
                initialBid,
                initialBid + generatePrice(random),
                time,
                TimestampData.fromEpochMillis(time.getMillisecond() + lengthMillis),
                selectPersonId(random, epoch, 0),
                FIRST_CATEGORY + random.nextInt(CATEGORY_COUNT),
                NexmarkStrings.generatePadding(random, AUCTION_BYTES - usedBytes));
    }

    private static RowData createBid(SplittableRandom random, long epoch, TimestampData time) {
        NexmarkStrings.Channel channel = NexmarkStrings.selectChannel(random);
        return GenericRowData.of(
                selectAuctionId(random, (epoch + 1) * AUCTIONS_PER_EPOCH - 1),
                selectPersonId(random, epoch, 1),
                generatePrice(random),
                StringData.fromBytes(channel.getName()),
                StringData.fromBytes(channel.getUrl()),
                time,
                // The suite does not count the channel and the URL toward a bid's size.
                NexmarkStrings.generatePadding(random, BID_BYTES - 4 * Long.BYTES));
    }

    private static long selectAuctionId(SplittableRandom random, long newestIndex) {
        return FIRST_ID
                + (random.nextDouble() < HOT_AUCTION_PROBABILITY
                        ? newestIndex - newestIndex % IDS_PER_HOT_ID
                        : selectRecentIndex(random, newestIndex, OPEN_AUCTIONS + 1));
    }

    /** {@code hotOffset} distinguishes the hot seller from the hot bidder. */
    private static long selectPersonId(SplittableRandom random, long newestIndex, int hotOffset) {
        return FIRST_ID
                + (random.nextDouble() < HOT_PERSON_PROBABILITY
                        ? newestIndex - newestIndex % IDS_PER_HOT_ID + hotOffset
                        : selectRecentIndex(random, newestIndex, ACTIVE_PEOPLE));
    }

    private static long selectRecentIndex(SplittableRandom random, long newestIndex, int count) {
        long end = newestIndex + 1;
        return random.nextLong(Math.max(0, end - count), end + ID_LOOKAHEAD);
    }

    /** Returns a log-uniform price between 100 and 100 million. */
    private static long generatePrice(SplittableRandom random) {
        return Math.round(Math.pow(10, random.nextDouble(2, 8)));
    }
}
