// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention.Option;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.TableEnvironments;
import io.scopedttl.support.TestTier;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.factories.TestValuesTableFactory;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests that Flink's own test programs produce the unhinted result on the runtime, which exercises
 * each operator kind. CI runs the first stateful program of each family; {@code -Dprograms.all}
 * runs them all.
 */
@Tag(TestTier.FULL)
class RunningProgramsIT {
    private static final Duration TTL = Duration.ofDays(99_999);

    static List<Program> findStatefulPrograms() throws Exception {
        Set<String> families = new HashSet<>();
        return Program.loadPrograms().stream()
                .filter(program -> !program.definition().getSetupSinkTestSteps().isEmpty())
                .filter(program -> {
                    String family =
                            Boolean.getBoolean("programs.all")
                                    ? program.name()
                                    : StringUtils.substringBefore(program.name(), ".");
                    return !families.contains(family)
                            && isStateful(program)
                            && families.add(family);
                })
                .toList();
    }

    /**
     * Returns true if the hinted plan of {@code program} has state. Also returns true if only
     * hinted planning fails, so that the test reports the failure.
     */
    private static boolean isStateful(Program program) {
        try {
            explainProgram(program, null);
        } catch (Exception baselineError) {
            return false;
        }
        try {
            return !new ExplainOutput(explainProgram(program, TTL)).getRetentions().isEmpty();
        } catch (Exception pluginError) {
            return true;
        }
    }

    @ParameterizedTest
    @MethodSource("findStatefulPrograms")
    void producesSameResultAsUnhintedProgram(Program program) throws Exception {
        List<String> expected;
        try {
            expected = runProgram(program, null);
        } catch (Exception e) {
            Assumptions.abort("It does not run on stock Flink either: " + e);
            return;
        }
        List<String> actual;
        try {
            actual = runProgram(program, TTL, Option.EVENT_TIME, Option.REFRESH_ON_READ);
        } catch (ValidationException error) {
            assertThat(error)
                    .hasMessageMatching(
                            "(?s).*(EVENT_TIME|REFRESH_ON_READ) (cannot|needs|is not).*");
            actual = runProgram(program, TTL);
        }
        if (isDeterministic(program)) {
            assertThat(actual).isEqualTo(expected);
        }
    }

    /**
     * Returns true if the result of {@code program} is reproducible. With several sources, which
     * rows are late depends on which source is read first.
     */
    private static boolean isDeterministic(Program program) throws Exception {
        String plan = explainProgram(program, null);
        boolean hasWatermarkRace =
                program.definition().getSetupSourceTestSteps().size() > 1
                        && plan.contains("watermark=[");
        return !hasWatermarkRace
                && !StringUtils.containsAnyIgnoreCase(
                        plan,
                        "PROCTIME",
                        "CURRENT_",
                        "NOW()",
                        "LOCALTIME",
                        "UUID",
                        "RAND",
                        "async");
    }

    private static String explainProgram(Program program, Duration retention) throws Exception {
        return program.createStatementSet(createEnvironment(program, retention), retention)
                .explain();
    }

    /**
     * Creates the environment for {@code program}, using stock Flink if {@code retention} is null.
     */
    private static TableEnvironment createEnvironment(Program program, Duration retention) {
        return program.createEnvironment(
                retention == null
                        ? TableEnvironments.createBaselineSettings()
                        : EnvironmentSettings.inStreamingMode());
    }

    private static List<String> runProgram(Program program, Duration retention, Option... options)
            throws Exception {
        Program.clearData();
        TableEnvironment tableEnv = createEnvironment(program, retention);
        tableEnv.getConfig().set("parallelism.default", "1").set("restart-strategy.type", "none");
        List<String> sinks =
                program.definition().getSetupSinkTestSteps().stream()
                        .map(sink -> sink.name)
                        .toList();

        TableResult job = program.createStatementSet(tableEnv, retention, options).execute();
        try {
            job.await(30, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            job.getJobClient().orElseThrow().cancel();
            throw e;
        }
        return sinks.stream()
                .flatMap(sink -> TestValuesTableFactory.getResultsAsStrings(sink).stream())
                .sorted()
                .toList();
    }
}
