// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import io.scopedttl.cli.launch.StopSignalHandler;

/** The entry point of the child JVM in which {@code run} executes on another Flink version. */
final class ForkedMain {
    private ForkedMain() {}

    public static void main(String[] args) {
        StopSignalHandler.delegateForcedExitToParent();
        System.exit(
                Main.executeOnThisFlink(
                        Main.createWriter(System.out), Main.createWriter(System.err), args));
    }
}
