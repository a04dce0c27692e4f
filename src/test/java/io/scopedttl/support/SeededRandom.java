// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The random choices of all test generators. A seed yields the same sequence in each run. */
public final class SeededRandom {
    private final RandomGenerator generator;

    public SeededRandom(long seed) {
        this(new SplittableRandom(seed));
    }

    /** Draws from {@code generator}, for tests whose known seeds depend on another algorithm. */
    public SeededRandom(RandomGenerator generator) {
        this.generator = generator;
    }

    public boolean nextBoolean(int truePercent) {
        return generator.nextInt(100) < truePercent;
    }

    /** Returns a value from 0, inclusive, to {@code bound}, exclusive. */
    public int nextInt(int bound) {
        return generator.nextInt(bound);
    }

    /** Returns a value from {@code origin}, inclusive, to {@code bound}, exclusive. */
    public int nextInt(int origin, int bound) {
        return generator.nextInt(origin, bound);
    }

    /** Returns a value from 0, inclusive, to {@code bound}, exclusive. */
    public long nextLong(long bound) {
        return generator.nextLong(bound);
    }

    /** Returns a value from {@code min} to {@code max}, both inclusive. */
    public long nextLongBetween(long min, long max) {
        return generator.nextLong(min, max + 1);
    }

    @SafeVarargs
    public final <T> T chooseOne(T... choices) {
        return choices[generator.nextInt(choices.length)];
    }

    public <T> T chooseElement(List<T> choices) {
        return choices.get(generator.nextInt(choices.size()));
    }
}
