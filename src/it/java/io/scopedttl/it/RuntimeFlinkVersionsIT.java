// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.EveryOperatorProgram;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.PushedWatermarksProgram;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Runs jobs on each Flink version, which is the only way to verify the runtime's reflective access
 * to Flink's private fields.
 */
@Tag(TestTier.FULL)
class RuntimeFlinkVersionsIT {
    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @FieldSource("io.scopedttl.it.harness.Distribution#OLDER_VERSIONS")
    void producesUnhintedResultForEveryOperator(String flinkVersion) throws IOException {
        String output = runProgram(flinkVersion, EveryOperatorProgram.class);

        String unhinted = findTable(EveryOperatorProgram.UNHINTED, output);
        assertThat(unhinted).contains(EveryOperatorProgram.QUERIES.keySet());
        for (String backend : EveryOperatorProgram.BACKENDS) {
            for (String mode : EveryOperatorProgram.MODES) {
                String name = backend + " " + mode;
                assertThat(findTable(name, output)).as(name).isEqualTo(unhinted);
            }
            assertThat(findTable(backend + " " + EveryOperatorProgram.WITH_OPTIONS, output))
                    .isEqualTo(unhinted);
        }
        assertThat(output)
                .contains(":GroupAggregate(", ":LocalGroupAggregate(", ":GlobalGroupAggregate(")
                .contains("AppendFastStrategy", "UpdateFastStrategy", "RetractStrategy")
                .contains("order=[PROCTIME]", "order=[ROWTIME]", ":ChangelogNormalize(", "Join(");
    }

    @ParameterizedTest
    @FieldSource("io.scopedttl.it.harness.Distribution#OLDER_VERSIONS")
    void appliesInsertHintToSinkMaterializer(String flinkVersion) throws IOException {
        String sink =
                """
                CREATE TABLE %1$s (k INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH (
                  'connector' = 'print', 'print-identifier' = '%1$s')\
                """;
        String insert =
                "INSERT INTO %s %s SELECT "
                        + ExpiringJob.LONG_HINT
                        + " k, COUNT(*) FROM ticks GROUP BY k";
        String script =
                new ExpiringJob("unused")
                        .formatScript(
                                "SET 'parallelism.default' = '1'",
                                "SET 'table.exec.sink.upsert-materialize' = 'FORCE'",
                                sink.formatted("forgets"),
                                sink.formatted("keeps"),
                                "BEGIN STATEMENT SET",
                                insert.formatted("forgets", ExpiringJob.SHORT_HINT),
                                insert.formatted("keeps", ExpiringJob.LONG_HINT),
                                "END");

        // The materializer can update or retract the old row only if that row has not expired.
        assertThat(
                        runProgram(
                                flinkVersion,
                                ScriptRunner.class,
                                testbed.writeFile("job.sql", script).toString()))
                .containsAnyOf("keeps> +U[0, 3]", "keeps> -D[0, 2]")
                .contains("forgets> +I[0, 3]")
                .doesNotContain("forgets> -D[0, 2]");
    }

    /**
     * The connector generates the watermarks, from a computed time column that the query does not
     * select.
     */
    @ParameterizedTest
    @CsvSource({"2.3, hashmap", "2.2, rocksdb", "1.20, hashmap", "1.20, rocksdb"})
    void expiresByEventTimeWithWatermarkPushdown(String flinkVersion, String backend)
            throws IOException {
        assertThat(runProgram(flinkVersion, PushedWatermarksProgram.class, backend))
                .contains("watermark=[", "counts: [1, 2, 3, 1]");
    }

    private String runProgram(String flinkVersion, Class<?> mainClass, String... arguments)
            throws IOException {
        return new Distribution(testbed, flinkVersion).runWithPlugin(mainClass, arguments);
    }

    private static String findTable(String name, String output) {
        return output.lines()
                .filter(line -> line.startsWith(name + ": "))
                .findFirst()
                .orElseThrow()
                .substring(name.length());
    }
}
