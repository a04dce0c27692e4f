// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.spi.ToolProvider;

/** Runs the JDK's tools in this process. */
public final class JdkTools {
    private JdkTools() {}

    /** Fails the test unless the tool {@code name} exits with 0. */
    public static void runTool(String name, String... arguments) {
        assertThat(
                        ToolProvider.findFirst(name)
                                .orElseThrow()
                                .run(System.out, System.err, arguments))
                .isZero();
    }
}
