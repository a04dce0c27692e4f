// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.RestoreProgram;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests reports and findings in real Flink processes. */
@Tag(TestTier.FULL)
class ReportFlinkVersionsIT {
    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @CsvSource({
        "2.2, hashmap",
        "2.1, hashmap",
        "2.1, rocksdb",
        "2.0, rocksdb",
        "1.20, hashmap",
        "2.3, forst"
    })
    void predictsOutcomeOfRealRestore(String flinkVersion, String backend) throws IOException {
        assertThat(
                        runProgram(
                                flinkVersion,
                                RestoreProgram.class,
                                flinkVersion,
                                backend,
                                testbed.createDirectory().toString()))
                .contains(
                        "'1h' to '2h': said RESTORES, restored true",
                        "'1h' to '0': said RESTORES, restored true",
                        "'0' to '1h': said RESTORES, restored true",
                        "'3h' to '3h', EVENT_TIME: said RESTORES, restored true",
                        "'3h' to '4h': said RESTORES, restored true",
                        "'3h' to : said RESTORES, restored true",
                        "'1h', EVENT_TIME to : said FAILS, restored false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.3", "1.20"})
    void logsFindings(String flinkVersion) throws IOException {
        String script =
                new ExpiringJob("counts")
                        .formatScript(
                                "EXPLAIN " + ExpiringJob.formatInsert("", ExpiringJob.SHORT_HINT),
                                "SET 'scoped-ttl.check.ignore' = 'unbounded-state'",
                                "EXPLAIN " + ExpiringJob.formatInsert(ExpiringJob.LONG_HINT, ""),
                                "EXPLAIN " + ExpiringJob.formatInsert("", ExpiringJob.LONG_HINT))
                        // A bounded source causes no warning, so make it unbounded.
                        .replaceFirst("'sequence'.*'3'", "'random'");
        assertThat(
                        runProgram(
                                flinkVersion,
                                ScriptRunner.class,
                                testbed.writeFile("job.sql", script).toString()))
                .containsPattern(
                        "WARN io.scopedttl.check .*GroupAggregate.* keeps its state for ever")
                .containsOnlyOnce("[unbounded-state]");
    }

    private String runProgram(String flinkVersion, Class<?> mainClass, String... arguments)
            throws IOException {
        return new Distribution(testbed, flinkVersion).runWithPlugin(mainClass, arguments);
    }
}
