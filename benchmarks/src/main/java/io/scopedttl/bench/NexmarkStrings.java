// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.apache.flink.table.data.StringData;

/**
 * The string columns of {@link NexmarkGenerator}, with the Nexmark suite's lengths and
 * cardinalities. Random text is a slice of a precomputed buffer, which keeps its CPU cost low.
 */
final class NexmarkStrings {
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CITIES =
            splitList(
                    "Bend,Boise,Cheyenne,Kent,Los Angeles,Phoenix,Portland,Redmond,San Francisco,Seattle");
    private static final List<String> FIRST_NAMES =
            splitList("Deiter,John,Julie,Kate,Luke,Paul,Peter,Sarah,Saul,Vicky,Walter");
    private static final List<String> LAST_NAMES =
            splitList("Abrams,Bartels,Jones,Noris,Shultz,Smith,Spencer,Walton,White");
    private static final List<String> HOT_CHANNEL_NAMES = splitList("Apple,Baidu,Facebook,Google");
    private static final int COLD_CHANNEL_COUNT = 10_000;
    private static final int MIN_TEXT_LENGTH = 3;
    private static final byte[] LETTERS = generateLetters(1 << 20);

    /** The hot channels, followed by the cold ones. */
    private static final List<Channel> CHANNELS = generateChannels();

    /** A channel's name and URL, encoded once. */
    static final class Channel {
        private final byte[] name;
        private final byte[] url;

        Channel(String name, String url) {
            this.name = name.getBytes(US_ASCII);
            this.url = url.getBytes(US_ASCII);
        }

        byte[] getName() {
            return name;
        }

        byte[] getUrl() {
            return url;
        }
    }

    private NexmarkStrings() {}

    static String selectState(SplittableRandom random) {
        return selectElement(random, STATES);
    }

    static String selectCity(SplittableRandom random) {
        return selectElement(random, CITIES);
    }

    /** Returns a hot channel for half of the calls. */
    static Channel selectChannel(SplittableRandom random) {
        int hotCount = HOT_CHANNEL_NAMES.size();
        return CHANNELS.get(
                random.nextBoolean()
                        ? random.nextInt(hotCount)
                        : random.nextInt(hotCount, CHANNELS.size()));
    }

    static String generateName(SplittableRandom random) {
        return selectElement(random, FIRST_NAMES) + " " + selectElement(random, LAST_NAMES);
    }

    static String generateEmailAddress(SplittableRandom random) {
        return generateText(random, 7) + "@" + generateText(random, 5) + ".com";
    }

    static String generateCreditCard(SplittableRandom random) {
        var groups = new StringJoiner(" ");
        for (int i = 0; i < 4; i++) {
            groups.add(Integer.toString(random.nextInt(10_000, 20_000)).substring(1));
        }
        return groups.toString();
    }

    /** Returns random letters, fewer than {@code lengthBound}. */
    static String generateText(SplittableRandom random, int lengthBound) {
        int length = random.nextInt(MIN_TEXT_LENGTH, lengthBound);
        return new String(LETTERS, random.nextInt(LETTERS.length - length), length, US_ASCII);
    }

    /** Returns an {@code extra} column, whose length is within 20% of {@code meanLength}. */
    static StringData generatePadding(SplittableRandom random, int meanLength) {
        int maxDeviation = Math.round(meanLength / 5f);
        int length = meanLength + random.nextInt(-maxDeviation, maxDeviation);
        return StringData.fromBytes(LETTERS, random.nextInt(LETTERS.length - length), length);
    }

    private static List<Channel> generateChannels() {
        var random = new SplittableRandom(1);
        List<Channel> channels = new ArrayList<>();
        HOT_CHANNEL_NAMES.forEach(name -> channels.add(new Channel(name, generateUrl(random))));
        for (int i = 0; i < COLD_CHANNEL_COUNT; i++) {
            String parameter =
                    random.nextInt(10) == 0
                            ? ""
                            : "&channel_id=" + random.nextInt(Integer.MAX_VALUE);
            channels.add(new Channel("channel-" + i, generateUrl(random) + parameter));
        }
        return channels;
    }

    private static String generateUrl(SplittableRandom random) {
        return "https://www.nexmark.com/%s/%s/%s/item.htm?query=1"
                .formatted(
                        generateText(random, 5), generateText(random, 5), generateText(random, 5));
    }

    private static byte[] generateLetters(int count) {
        var random = new SplittableRandom(0);
        byte[] letters = new byte[count];
        for (int i = 0; i < count; i++) {
            letters[i] = (byte) random.nextInt('a', 'z' + 1);
        }
        return letters;
    }

    private static String selectElement(SplittableRandom random, List<String> values) {
        return values.get(random.nextInt(values.size()));
    }

    private static List<String> splitList(String values) {
        return List.of(values.split(",", -1));
    }
}
