// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

/**
 * The launcher's options that suppress JVM warnings, for tests that start the command without the
 * launcher.
 */
public final class JvmOptions {
    public static final String ALLOW_UNSAFE = "--sun-misc-unsafe-memory-access=allow";
    public static final String ALLOW_NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private JvmOptions() {}
}
