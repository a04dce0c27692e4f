// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

/** The distribution of event keys. */
enum KeyDistribution {
    /** A sliding range of 2,000 active keys; each receives about 50 rows, and never recurs. */
    BUSY,
    /** One million keys with a log-uniform distribution, which approximates Zipf's law. */
    ZIPF,
    ONCE,
    /** 250,000 uniformly distributed keys. */
    UNIFORM,
    /** 10,000 uniformly distributed keys. */
    FEW;

    /**
     * Returns the key of event {@code eventIndex}. {@code uniformValue} is uniformly distributed
     * between 0 and 1.
     */
    long generateKey(long eventIndex, double uniformValue) {
        return switch (this) {
            case BUSY -> eventIndex / 50 + (long) (uniformValue * 2000);
            case ZIPF -> (long) Math.pow(1_000_000, uniformValue);
            case ONCE -> eventIndex;
            case UNIFORM -> (long) (uniformValue * 250_000);
            case FEW -> (long) (uniformValue * 10_000);
        };
    }
}
