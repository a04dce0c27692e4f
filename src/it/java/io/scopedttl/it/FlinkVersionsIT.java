// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static io.scopedttl.it.programs.ExpiringJob.EXPECTED_RETENTIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.StreamProgram;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Runs jobs on each Flink version, with only its lib/ and the plug-in jar on the class path. */
@Tag(TestTier.FULL)
class FlinkVersionsIT {
    private static final String SUPPORTED_VERSIONS_FIELD =
            "io.scopedttl.release.SupportedFlinkVersions#SUPPORTED";
    private static final String UNSUPPORTED_VERSION = "1.19";
    private static final String REJECTION_MESSAGE =
            "cannot be used on Flink 1.19: this scoped-ttl jar supports Flink 2.3, 2.2, 2.1, 2.0, 1.20.";

    @AutoClose private final Testbed testbed = new Testbed();

    private final ExpiringJob job = new ExpiringJob("release");

    @ParameterizedTest
    @FieldSource(SUPPORTED_VERSIONS_FIELD)
    void runsJobWithJavaApi(String flinkVersion) throws IOException {
        assertThat(startStreamProgram(flinkVersion).awaitSuccess())
                .contains(EXPECTED_RETENTIONS)
                .contains("ticks append: true", "counts append: false", job.getRowAfterExpiry());
    }

    @ParameterizedTest
    @FieldSource(SUPPORTED_VERSIONS_FIELD)
    void preservesHintsAndRedactsOptionsInScriptRunner(String flinkVersion) throws IOException {
        String script =
                job.formatScript(
                        "SET 'table.exec.state.ttl' = '5h'",
                        "EXPLAIN " + ExpiringJob.formatInsert("", ExpiringJob.SHORT_HINT),
                        "BEGIN STATEMENT SET",
                        ExpiringJob.formatInsert(),
                        "END",
                        "CREATE TABLE t (a INT) WITH ('connector' = 'nope', 'login' = 'hunter;2')",
                        "SELECT * FROM t");
        assertThat(startScriptRunner(flinkVersion, script).awaitFailure())
                .contains("GroupAggregate(key=[k]) ttl=[5h]", job.getRowAfterExpiry())
                .contains("job.sql:" + script.lines().count() + ": ", "nope")
                .doesNotContain("hunter");
    }

    @Test
    void executesSettingsAndQueriesInScriptRunner() throws IOException {
        String script =
                """
                SET 'execution.runtime-mode' = 'batch';
                SET s3.secret-key=hunter2;
                SET 'table.local-time-zone' = 'Asia/Tokyo';
                SELECT /*+ STATE_TTL('1h') */ MAX(word) FROM (VALUES ('a;'), ('b;')) AS t(word);
                RESET 'table.local-time-zone';
                SET;
                """;
        assertThat(startScriptRunner("1.20", script).awaitSuccess())
                .contains(" b; |")
                .containsPattern("s3.secret-key \\| +\\*{6}")
                .doesNotContain("+I", "hunter2", "Tokyo");
    }

    @Test
    void runsPlainSqlAndRejectsHintsOnUnsupportedVersion() throws IOException {
        // Stock Flink would accept this hint and silently ignore it.
        String hinted =
                "INSERT INTO counts /*+ STATE_TTL('1h') */ SELECT k, COUNT(*) FROM ticks GROUP BY k";
        String output =
                startScriptRunner(
                                UNSUPPORTED_VERSION,
                                job.formatScript(ExpiringJob.formatInsert("", ""), hinted))
                        .awaitFailure();
        assertThat(output)
                .contains(job.getFirstRow(), "A scoped STATE_TTL hint " + REJECTION_MESSAGE)
                .doesNotContain(job.getRowAfterExpiry());
    }

    @Test
    void rejectsJavaApiOnUnsupportedVersion() throws IOException {
        assertThat(startStreamProgram(UNSUPPORTED_VERSION).awaitFailure())
                .contains("ScopedTtl " + REJECTION_MESSAGE);
    }

    private ChildProcess startStreamProgram(String flinkVersion) throws IOException {
        return new Distribution(testbed, flinkVersion)
                .withPluginInLib()
                .startFlinkRun(
                        "-t",
                        "local",
                        "-c",
                        StreamProgram.class.getName(),
                        Jars.createJobJar(testbed).toString(),
                        job.name());
    }

    private ChildProcess startScriptRunner(String flinkVersion, String script) throws IOException {
        return new Distribution(testbed, flinkVersion)
                .startFlinkRun(
                        "-t",
                        "local",
                        "-Drest.bind-port=0",
                        Jars.PLUGIN.toString(),
                        testbed.writeFile("job.sql", script).toString());
    }
}
