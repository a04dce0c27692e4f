// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CtrlCIT {
    private static final String UNBOUNDED_SCRIPT =
            """
            CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
            CREATE TABLE sink (n INT) WITH ('connector' = 'blackhole');
            INSERT INTO sink SELECT * FROM numbers;
            SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM numbers GROUP BY n;
            """;

    @TempDir Path directory;

    private Process process;

    @BeforeEach
    void startUnboundedScript() throws IOException {
        Path script = Files.writeString(directory.resolve("endless.sql"), UNBOUNDED_SCRIPT);
        process = CommandResult.startProcess(List.of(), "run", script.toString());
    }

    @AfterEach
    void destroyProcess() {
        process.destroyForcibly();
    }

    @Test
    void cancelsJobsAndPrintsMetricsOnSignal() throws Exception {
        assertThat(process.inputReader().lines().anyMatch(line -> line.startsWith("| +I |")))
                .isTrue();

        // A build started in the background ignores SIGINT, and its child processes inherit that.
        boolean interruptible = runShellCommand("kill -INT $$") != 0;
        assertThat(runShellCommand("kill -" + (interruptible ? "INT " : "TERM ") + process.pid()))
                .isZero();

        List<String> lines = process.inputReader().lines().toList();
        assertThat(lines).anyMatch(line -> line.matches(".* GroupAggregate.* 1h .*"));
        List<String> messages =
                lines.stream().filter(line -> !line.matches("[|+].*|1 row in set")).toList();
        assertThat(messages).hasSize(2).allMatch(line -> line.endsWith(" cancelled"));
        assertThat(process.waitFor()).isEqualTo(interruptible ? 130 : 143);
    }

    private static int runShellCommand(String line) throws Exception {
        return new ProcessBuilder("sh", "-c", line).start().waitFor();
    }
}
