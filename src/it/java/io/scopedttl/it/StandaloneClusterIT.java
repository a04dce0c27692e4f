// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static io.scopedttl.it.programs.ExpiringJob.EXPECTED_RETENTIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.StreamProgram;
import io.scopedttl.it.programs.TableProgram;
import io.scopedttl.release.SupportedFlinkVersions;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Submits jobs from clients that have the plug-in jar to a JobManager and a TaskManager whose lib/
 * does not.
 */
class StandaloneClusterIT {
    @AutoClose private static final Testbed TESTBED = new Testbed();

    private static Distribution baseline;
    private static Distribution withPlugin;
    private static ChildProcess taskManager;

    @BeforeAll
    static void startCluster() throws Exception {
        baseline = new Distribution(TESTBED, SupportedFlinkVersions.NEWEST);
        withPlugin = new Distribution(TESTBED, SupportedFlinkVersions.NEWEST).withPluginInLib();
        baseline.startJobManager();
        taskManager = baseline.startTaskManager();
    }

    @Test
    void runsTableEnvironmentWithJarInLib() throws Exception {
        ExpiringJob job = new ExpiringJob("table-lib");
        String output =
                assertStateExpires(
                        job,
                        startProgram(
                                withPlugin, TableProgram.class, Jars.createJobJar(TESTBED), job));
        assertThat(output).contains("\"ttl\" : \"1 ms\"", "\"ttl\" : \"3 d\"");
    }

    @Test
    void runsStreamTableEnvironmentWithShadedJar() throws Exception {
        ExpiringJob job = new ExpiringJob("stream-shaded");
        String output =
                assertStateExpires(
                        job,
                        startProgram(
                                baseline,
                                StreamProgram.class,
                                Jars.createShadedJobJar(TESTBED),
                                job));
        assertThat(output).contains("jars: 1");
    }

    @Test
    void runsStreamTableEnvironmentWithJarInLibAndShaded() throws Exception {
        ExpiringJob job = new ExpiringJob("stream-both");
        String output =
                assertStateExpires(
                        job,
                        startProgram(
                                withPlugin,
                                StreamProgram.class,
                                Jars.createShadedJobJar(TESTBED),
                                job));
        assertThat(output).contains("jars: 1");
    }

    @Test
    void runsSqlClientWithJarInLib() throws Exception {
        ExpiringJob job = new ExpiringJob("client-lib");
        assertStateExpires(
                job, withPlugin.startSqlClient("-f", writeScript(job.formatExplainAndRunScript())));
    }

    @Test
    void runsSqlClientWithJarOption() throws Exception {
        ExpiringJob job = new ExpiringJob("client-option");
        assertStateExpires(
                job,
                baseline.startSqlClient(
                        "-j",
                        Jars.PLUGIN.toString(),
                        "-f",
                        writeScript(job.formatExplainAndRunScript())));
    }

    @Test
    void runsSqlClientWithAddJar() throws Exception {
        ExpiringJob job = new ExpiringJob("client-add");
        String script = "ADD JAR '" + Jars.PLUGIN + "';\n" + job.formatExplainAndRunScript();
        assertStateExpires(job, baseline.startSqlClient("-f", writeScript(script)));
    }

    @Test
    void runsStreamTableEnvironmentWithJarInLib() throws Exception {
        ExpiringJob job = new ExpiringJob("stream-lib");
        String output =
                assertStateExpires(
                        job,
                        startProgram(
                                withPlugin, StreamProgram.class, Jars.createJobJar(TESTBED), job));
        assertThat(output).contains("jars: 2");
    }

    @Test
    void runsSqlClientWithOtherJars() throws Exception {
        ExpiringJob job = new ExpiringJob("client-others");
        String script =
                "ADD JAR '" + Jars.createJobJar(TESTBED) + "';\n" + job.formatExplainAndRunScript();
        assertStateExpires(
                job,
                withPlugin.startSqlClient(
                        "-j", Jars.createJobJar(TESTBED).toString(), "-f", writeScript(script)));
    }

    @Test
    void executesCompiledPlanInNewProcessWithOtherJar() throws Exception {
        ExpiringJob job = new ExpiringJob("plan");
        Path plan = TESTBED.createDirectory().resolve("plan.json");
        String compileScript =
                job.formatScript("COMPILE PLAN '" + plan + "' FOR " + ExpiringJob.formatInsert());
        withPlugin.startSqlClient("-f", writeScript(compileScript)).awaitSuccess();

        String executeScript =
                job.formatScript(
                        "ADD JAR '" + Jars.createJobJar(TESTBED) + "'",
                        "EXECUTE PLAN '" + plan + "'",
                        "SET");
        String output =
                withPlugin
                        .startFlinkRun(
                                "-c",
                                ScriptRunner.class.getName(),
                                Jars.createJobJar(TESTBED).toString(),
                                writeScript(executeScript))
                        .awaitSuccess();
        assertThat(output).contains("lib/" + Jars.PLUGIN.getFileName());
        taskManager.awaitOutput(job.getRowAfterExpiry());
    }

    @Test
    void submitsJobWithRunCommand() throws Exception {
        ExpiringJob job = new ExpiringJob("command");
        String cluster = "--cluster=" + Testbed.HOST + ":" + TESTBED.getRestPort();
        String script = writeScript(job.formatExplainAndRunScript());
        assertStateExpires(job, TESTBED.startCommand("run", cluster, script));
    }

    private static ChildProcess startProgram(
            Distribution flink, Class<?> mainClass, Path jar, ExpiringJob job) throws IOException {
        return flink.startFlinkRun("-c", mainClass.getName(), jar.toString(), job.name());
    }

    private static String writeScript(String script) throws IOException {
        return TESTBED.writeFile("job.sql", script).toString();
    }

    private static String assertStateExpires(ExpiringJob job, ChildProcess client)
            throws Exception {
        String output = client.awaitSuccess();
        assertThat(output).contains(EXPECTED_RETENTIONS).doesNotContain("[ERROR]");
        taskManager.awaitOutput(job.getRowAfterExpiry());
        return output;
    }
}
