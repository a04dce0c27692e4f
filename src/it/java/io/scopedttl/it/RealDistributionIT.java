// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.StreamProgram;
import io.scopedttl.support.ExternalPrograms;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests an official Flink distribution, with its own scripts and configuration, and the plug-in jar
 * in lib/.
 */
class RealDistributionIT {
    @AutoClose private final Testbed testbed = new Testbed();

    private Path pyFlinkDirectory;
    private Path flinkHome;

    /** Copies the PyFlink package, which contains all directories of a Flink distribution. */
    @BeforeEach
    void copyDistribution() throws IOException {
        pyFlinkDirectory = ExternalPrograms.requirePathFromEnvironment("TEST_PYFLINK");
        flinkHome = testbed.createDirectory().resolve("pyflink");
        testbed.startProcess(pyFlinkDirectory, Map.of(), "cp", "-R", pyFlinkDirectory, flinkHome)
                .awaitSuccess();
    }

    @Test
    void runsProgramAndScriptOnCluster() throws Exception {
        Files.copy(Jars.PLUGIN, flinkHome.resolve("lib/scoped-ttl.jar"));
        Path config = flinkHome.resolve("conf/config.yaml");
        Files.writeString(
                config,
                Files.readString(config).replace("6123", String.valueOf(Testbed.findFreePort()))
                        + "\nrest.port: %d\nenv.pid.dir: %s\n"
                                .formatted(testbed.getRestPort(), flinkHome));
        ExpiringJob program = new ExpiringJob("program");
        ExpiringJob runner = new ExpiringJob("runner");
        Path script = testbed.writeFile("job.sql", runner.formatExplainAndRunScript());
        try {
            runBinScript("start-cluster.sh");
            assertThat(
                            runBinScript(
                                    "flink",
                                    "run",
                                    "-c",
                                    StreamProgram.class.getName(),
                                    Jars.compileJobJar(
                                            testbed, 17, StreamProgram.class, ExpiringJob.class),
                                    program.name()))
                    .contains(ExpiringJob.EXPECTED_RETENTIONS);
            assertThat(runBinScript("flink", "run", "lib/scoped-ttl.jar", script))
                    .contains(ExpiringJob.EXPECTED_RETENTIONS);
        } finally {
            runBinScript("stop-cluster.sh");
        }

        File[] outputs =
                flinkHome
                        .resolve("log")
                        .toFile()
                        .listFiles((directory, name) -> name.matches(".*taskexecutor.*[.]out"));
        assertThat(outputs[0])
                .content()
                .contains(program.getRowAfterExpiry(), runner.getRowAfterExpiry());
        String output =
                testbed.startCommand(
                                "explain", "--flink-home", flinkHome.toString(), script.toString())
                        .awaitSuccess();
        assertThat(output).contains("Deduplicate", "1ms");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void loadsPluginInPyFlink(boolean isPluginInLib) throws IOException {
        if (isPluginInLib) {
            Files.copy(Jars.PLUGIN, flinkHome.resolve("lib/scoped-ttl.jar"));
        }
        Files.createSymbolicLink(
                flinkHome.resolveSibling("py4j"), pyFlinkDirectory.resolveSibling("py4j"));
        ExpiringJob job = new ExpiringJob("python");
        String program =
                """
                import sys
                from pyflink.common import Configuration
                from pyflink.table import EnvironmentSettings, TableEnvironment

                jar, ticks, counts, insert = sys.argv[1:]
                config = Configuration()
                config.set_string("parallelism.default", "1")
                if jar:
                    config.set_string("pipeline.jars", jar)
                tables = TableEnvironment.create(EnvironmentSettings.new_instance().with_configuration(config).build())
                tables.execute_sql(ticks)
                tables.execute_sql(counts)
                print(tables.explain_sql(insert))
                tables.execute_sql(insert).wait()
                """;

        String output =
                testbed.startProcess(
                                testbed.createDirectory(),
                                // Otherwise PyFlink starts a server for Python functions,
                                // which requires Apache Beam.
                                Map.of(
                                        "_python_worker_execution_mode",
                                        "process",
                                        "PYTHONPATH",
                                        flinkHome.getParent().toString()),
                                ExternalPrograms.requirePathFromEnvironment("TEST_PYTHON"),
                                testbed.writeFile("job.py", program),
                                isPluginInLib ? "" : Jars.PLUGIN.toUri(),
                                job.getTableDdls().get(0),
                                job.getTableDdls().get(1),
                                ExpiringJob.formatInsert())
                        .awaitSuccess();
        assertThat(output)
                .contains(ExpiringJob.EXPECTED_RETENTIONS)
                .contains(job.getRowAfterExpiry());
    }

    /** Runs a script of bin/ on Java 17, because Flink 1.20's scripts do not start on Java 25. */
    private String runBinScript(String name, Object... arguments) throws IOException {
        return testbed.startProcess(
                        flinkHome,
                        Map.of(
                                "JAVA_HOME",
                                ExternalPrograms.requirePathFromEnvironment("TEST_JAVA_17_HOME")
                                        .toString(),
                                "_JAVA_OPTIONS",
                                "-XX:TieredStopAtLevel=1 -Duser.home=" + flinkHome),
                        Stream.concat(
                                        Stream.of(flinkHome.resolve("bin").resolve(name)),
                                        Stream.of(arguments))
                                .toArray())
                .awaitSuccess();
    }
}
