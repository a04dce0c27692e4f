// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.release.SupportedFlinkVersions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tests {@code advise} against a JobManager and a TaskManager, at parallelism 2. */
class AdviseIT {
    /** Each of 500 keys recurs about every 500 ms, which exceeds the TTL of 100 ms. */
    private static final String JOB =
            """
            CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000', 'fields.n.min' = '1', 'fields.n.max' = '500');
            CREATE TABLE s (a BIGINT, b BIGINT) WITH ('connector' = 'blackhole');
            CREATE VIEW secrets AS SELECT 'customer' || CAST(n AS STRING) k FROM ticks;
            INSERT INTO s
            SELECT /*+ STATE_TTL('100ms') */ CHAR_LENGTH(k), COUNT(*) FROM secrets GROUP BY k;
            """;

    @AutoClose private final Testbed testbed = new Testbed();

    private ChildProcess startAdviseCommand(Path script, String... options) throws IOException {
        return testbed.startCommand(
                Stream.concat(
                                Stream.of(
                                        "advise",
                                        script.toString(),
                                        "--cluster=" + Testbed.HOST + ":" + testbed.getRestPort()),
                                Stream.of(options))
                        .toArray(String[]::new));
    }

    private JsonNode fetchAdvice(Path script) throws IOException {
        return new ObjectMapper()
                .readTree(
                        startAdviseCommand(script, "--format=json", "--max-miss=2%")
                                .awaitSuccess());
    }

    @Test
    void reportsOnJobThroughoutItsLifecycle() throws Exception {
        Path script = testbed.writeFile("job.sql", JOB);
        assertThat(startAdviseCommand(script).awaitFailure())
                .contains("No Flink cluster answers at")
                .hasLineCount(1);

        Distribution flink =
                new Distribution(testbed, SupportedFlinkVersions.NEWEST)
                        .withPluginInLib()
                        .setOption("metrics.fetcher.update-interval", "1 s")
                        .setOption("heartbeat.interval", "1 s")
                        .setOption("heartbeat.timeout", "20 s");
        flink.startJobManager();
        ChildProcess taskManager = flink.startTaskManager();
        String submitOutput =
                flink.startFlinkRun(
                                "-d",
                                "-p",
                                "2",
                                "-Dexecution.checkpointing.interval=1s",
                                "-c",
                                ScriptRunner.class.getName(),
                                Jars.createJobJar(testbed).toString(),
                                script.toString())
                        .awaitSuccess();
        String jobId =
                Pattern.compile("\\p{XDigit}{32}")
                        .matcher(submitOutput)
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group();
        taskManager.awaitCondition(
                "a proposal", () -> fetchAdvice(script).at("/scopes/0").has("proposal"));

        JsonNode advice = fetchAdvice(script);
        assertThat(advice.at("/jobs/0/jobId").asText()).isEqualTo(jobId);
        assertThat(advice.at("/jobs/0/holdings/0/place/line").asInt()).isEqualTo(5);
        assertThat(advice.at("/jobs/0/holdings/0/returnedAfterExpiry").asLong())
                .isGreaterThan(1000);
        assertThat(advice.at("/edits/0/text").asText()).matches("STATE_TTL\\('[1-5]s'\\)");
        assertThat(advice.at("/scopes/0/curve/points/20/entries").asInt())
                .as("both subtasks")
                .isEqualTo(500);
        assertThat(
                        taskManager
                                .readOutput()
                                .lines()
                                .filter(line -> line.contains("accessed expired state")))
                .hasSize(2)
                .allMatch(line ->
                        line.contains("100ms from the hint at line 5, column 12")
                                && !line.contains("customer"));

        assertThat(
                        startAdviseCommand(testbed.writeFile("job.sql", JOB.replace("100ms", "1h")))
                                .awaitFailure())
                .contains("not the script of job " + jobId, "runs with 100ms, and has 1h");
        String output =
                startAdviseCommand(
                                testbed.writeFile(
                                        "job.sql", JOB.replace("COUNT(*)", "MAX(CHAR_LENGTH(k))")),
                                "--job",
                                jobId)
                        .awaitFailure();
        assertThat(output).contains("not the script of job " + jobId, "computes something else");

        verifyRestartAndTermination(flink, taskManager, script, jobId);
    }

    private void verifyRestartAndTermination(
            Distribution flink, ChildProcess taskManager, Path script, String jobId)
            throws Exception {
        String output =
                startAdviseCommand(testbed.writeFile("job.sql", JOB.replace("ticks", "others")))
                        .awaitFailure();
        assertThat(output).contains("the running job has the table ticks");

        taskManager.process().destroy();
        flink.startTaskManager()
                .awaitCondition(
                        "a restart",
                        () -> {
                            ChildProcess command = startAdviseCommand(script);
                            command.process().waitFor();
                            assertThat(command.readOutput()).doesNotContain("Exception");
                            return command.readOutput()
                                    .contains("It has started from a savepoint or checkpoint");
                        });

        String boundedSql =
                JOB.replace(
                                "INSERT INTO s",
                                "CREATE TABLE few WITH ('number-of-rows' = '5') LIKE ticks;\nINSERT INTO s")
                        .replace(
                                "GROUP BY k;",
                                "GROUP BY k UNION ALL SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM few GROUP BY n;");
        Path partlyBoundedScript = testbed.writeFile("job.sql", boundedSql);
        flink.startFlinkRun(
                        "-d",
                        "-c",
                        ScriptRunner.class.getName(),
                        Jars.createJobJar(testbed).toString(),
                        partlyBoundedScript.toString())
                .awaitSuccess();
        await().atMost(Duration.ofMinutes(3))
                .untilAsserted(() ->
                        assertThat(startAdviseCommand(partlyBoundedScript).awaitSuccess())
                                .contains("has finished, and is not measured"));

        flink.startFlinkCli("cancel", jobId).awaitSuccess();
        assertThat(startAdviseCommand(script, "--job", jobId).awaitFailure())
                .contains("Job " + jobId + " has ended as CANCELED");
    }
}
