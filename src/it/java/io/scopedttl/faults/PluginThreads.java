// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Detects threads that the plug-in has leaked. */
final class PluginThreads {
    private static final String THREAD_NAME_PREFIX = "scoped-ttl";
    private static final String RUNTIME_PACKAGE = "io.scopedttl.runtime.";
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private PluginThreads() {}

    /** Waits until no thread runs the plug-in's code. An idle thread of a pool may remain. */
    static void verifyNoneIsActive() throws InterruptedException {
        waitUntilEmpty(PluginThreads::formatActiveThreads);
    }

    /** Waits until each thread that the plug-in started has ended. */
    static void verifyNoneIsAlive() throws InterruptedException {
        waitUntilEmpty(() ->
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith(THREAD_NAME_PREFIX))
                        .collect(Collectors.joining("\n")));
    }

    /** Returns the stack traces of all threads that are in the plug-in's code. */
    private static String formatActiveThreads() {
        return streamStackTraces()
                .filter(stackTrace -> stackTrace.contains(RUNTIME_PACKAGE))
                .collect(Collectors.joining("\n"));
    }

    static String formatAllThreads() {
        return streamStackTraces().collect(Collectors.joining("\n"));
    }

    private static Stream<String> streamStackTraces() {
        return Thread.getAllStackTraces().entrySet().stream()
                .map(entry -> formatThread(entry.getKey(), entry.getValue()));
    }

    private static String formatThread(Thread thread, StackTraceElement[] frames) {
        return Arrays.stream(frames)
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining("", thread.getName(), ""));
    }

    private static void waitUntilEmpty(Supplier<String> formatThreads) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        for (String threads = formatThreads.get();
                !threads.isEmpty();
                threads = formatThreads.get()) {
            if (Instant.now().isAfter(deadline)) {
                throw new Violation(
                        "threads remain %d s after the job has ended:%n%s"
                                .formatted(TIMEOUT.toSeconds(), threads));
            }
            Thread.sleep(100);
        }
    }
}
