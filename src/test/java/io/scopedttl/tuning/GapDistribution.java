// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * The distribution of the time between occurrences of a key. Each key first occurs at a random time
 * within three weeks, and recurs a few times.
 */
enum GapDistribution {
    EXPONENTIAL,
    HEAVY_TAILED,
    /** Most keys occur in the daytime, and some recur on the next day. */
    DAILY_CYCLE;

    static final long DAY_SECONDS = 86_400;
    static final long SPAN_SECONDS = 21 * DAY_SECONDS;

    private static final int KEY_BITS = 30;

    /**
     * Returns the events of {@code keyCount} keys, sorted by time. Each packs its second, a
     * first-occurrence flag and its key into one long.
     */
    long[] generateEvents(int keyCount) {
        SplittableRandom random = new SplittableRandom(ordinal());
        LongStream.Builder events = LongStream.builder();
        for (long key = 0; key < keyCount; key++) {
            long first = 1;
            for (double time = drawStartSeconds(random);
                    time < SPAN_SECONDS && (first == 1 || random.nextInt(5) > 0);
                    time += drawGapSeconds(random)) {
                events.add((long) time << KEY_BITS + 1 | (1 - first) << KEY_BITS | key);
                first = 0;
            }
        }
        return events.build().sorted().toArray();
    }

    static long getSecond(long event) {
        return event >> KEY_BITS + 1;
    }

    static int getKey(long event) {
        return (int) (event & (1 << KEY_BITS) - 1);
    }

    static boolean isFirstOccurrence(long event) {
        return (event >> KEY_BITS & 1) == 0;
    }

    private double drawStartSeconds(SplittableRandom random) {
        double time = random.nextDouble(SPAN_SECONDS);
        return this == DAILY_CYCLE
                        && random.nextDouble()
                                > 0.55 + 0.45 * Math.sin(2 * Math.PI * time / DAY_SECONDS)
                ? drawStartSeconds(random)
                : time;
    }

    private double drawGapSeconds(SplittableRandom random) {
        return switch (this) {
            case EXPONENTIAL -> 1200 * random.nextExponential();
            case HEAVY_TAILED -> 60 * Math.pow(1 - random.nextDouble(), -1 / 1.1);
            case DAILY_CYCLE ->
                    random.nextInt(10) == 0
                            ? DAY_SECONDS
                                    + 10_000 * random.nextGaussian()
                                    + 18_000 * random.nextExponential()
                            : 600 * random.nextExponential();
        };
    }
}
