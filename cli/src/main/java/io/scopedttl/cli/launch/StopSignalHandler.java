// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jline.utils.Signals;
import picocli.CommandLine.ExitCode;

/**
 * Converts SIGINT and SIGTERM into a stop request. A shutdown hook is not sufficient: Flink's own
 * hooks would shut down the cluster while the jobs are still being cancelled.
 */
public final class StopSignalHandler implements AutoCloseable {
    private static final Map<String, Integer> EXIT_CODES = Map.of("INT", 130, "TERM", 143);

    private static volatile boolean isForkedJvm;

    private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    private final Map<String, Object> previousHandlers = new HashMap<>();

    public StopSignalHandler() {
        EXIT_CODES.forEach((name, code) ->
                previousHandlers.put(name, Signals.register(name, () -> requestStop(code))));
    }

    /**
     * Makes a forked JVM ignore repeated signals, because it may receive each one twice: directly,
     * and from its parent. It exits immediately when the parent exits instead.
     */
    @SuppressWarnings(
            "FutureReturnValueIgnored") // The callback exits the JVM, so its result is never used.
    public static void delegateForcedExitToParent() {
        isForkedJvm = true;
        ProcessHandle.current()
                .parent()
                .ifPresent(parent -> parent.onExit().thenRun(() -> System.exit(ExitCode.SOFTWARE)));
    }

    /**
     * Returns a future that completes on the first signal with the shell's exit code for it: 130
     * for SIGINT, 143 for SIGTERM.
     */
    public CompletableFuture<Integer> getExitCodeFuture() {
        return exitCode;
    }

    private void requestStop(int code) {
        boolean alreadyStopping = !exitCode.complete(code);
        if (alreadyStopping && !isForkedJvm) {
            System.exit(code);
        }
    }

    @Override
    public void close() {
        previousHandlers.forEach(Signals::unregister);
    }
}
