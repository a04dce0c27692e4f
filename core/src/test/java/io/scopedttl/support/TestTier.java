// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

/** Selects the additional tests and the larger case counts of the Maven profile {@code full}. */
public final class TestTier {
    /** The JUnit tag of the tests that run only under the profile. */
    public static final String FULL = "full";

    private TestTier() {}

    public static boolean isFull() {
        return Boolean.getBoolean("tests.full");
    }

    /** Returns the system property {@code propertyName} if it is set, or else this tier's count. */
    public static int getCount(String propertyName, int defaultCount, int fullCount) {
        return Integer.getInteger(propertyName, isFull() ? fullCount : defaultCount);
    }
}
