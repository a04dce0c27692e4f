// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** A process that a test started, with its standard output and error in one file. */
public record ChildProcess(Process process, Path logFile) {
    public static final Duration TIMEOUT = Duration.ofMinutes(3);

    public String readOutput() throws IOException {
        return new String(Files.readAllBytes(logFile), StandardCharsets.UTF_8);
    }

    /** Waits for the process to succeed, and returns its output. */
    public String awaitSuccess() throws IOException {
        assertThat(awaitExitCode()).as(readOutput()).isZero();
        return readOutput();
    }

    /** Waits for the process to fail, and returns its output. */
    public String awaitFailure() throws IOException {
        assertThat(awaitExitCode()).as(readOutput()).isNotZero();
        return readOutput();
    }

    /** Waits until {@code condition} is true, and fails if the process exits first. */
    public void awaitCondition(String description, Callable<Boolean> condition) throws Exception {
        waitUntil(description, () -> !process.isAlive() || condition.call());
        assertThat(condition.call()).as("%s%n%s", description, readOutput()).isTrue();
    }

    public void awaitOutput(String text) throws Exception {
        awaitCondition("the output has " + text, () -> readOutput().contains(text));
    }

    private int awaitExitCode() throws IOException {
        waitUntil("the process ends", () -> !process.isAlive());
        return process.exitValue();
    }

    private void waitUntil(String description, Callable<Boolean> condition) throws IOException {
        try {
            await(description).atMost(TIMEOUT).until(condition);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(e.getMessage() + "\n" + readOutput(), e);
        }
    }
}
