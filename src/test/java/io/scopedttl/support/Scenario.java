// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.scopedttl.support.ClockedBackend.BackendType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;

/**
 * A test script for a {@link ClockedJob}, parsed from a file in {@code resources/scenarios}.
 *
 * <pre>
 * == name                      starts a scenario
 * -- a comment
 * with mini-batch              enables mini-batch execution
 * BRIDGE name AS query;        registers the query as a view through a DataStream conversion
 * UPSERTS name AS query;       like BRIDGE, with an upsert stream keyed by the first column
 * SELECT ...;                  the job's query, which follows any other statements
 * &gt; ev +I 1,a,7; table a,1     steps for {@link StepInterpreter}
 * so far like stock with 1h    also runs all preceding steps on the baseline, with this job-wide TTL
 * savepoint                    stops with a savepoint and restores, with the next SQL if there is any
 * </pre>
 */
public record Scenario(String name, String text) {
    private static final String BASELINE_DIRECTIVE = "so far like stock with ";
    private static final Pattern BRIDGE_PATTERN =
            Pattern.compile("(?s)(BRIDGE|UPSERTS) (\\w+) AS (.*)");

    /** The SQL of a job, and the steps to execute on it. */
    public record JobRun(String sql, List<String> steps) {
        public Table createQuery(StreamTableEnvironment tables) {
            List<String> statements = SqlScripts.splitStatements(sql);
            for (String statement : statements.subList(0, statements.size() - 1)) {
                Matcher bridge = BRIDGE_PATTERN.matcher(statement);
                if (bridge.matches()) {
                    tables.createTemporaryView(
                            bridge.group(2),
                            convertViaDataStream(
                                    tables,
                                    tables.sqlQuery(bridge.group(3)),
                                    bridge.group(1).equals("UPSERTS")));
                } else {
                    SqlScripts.prepareScript(tables, statement);
                }
            }
            return tables.sqlQuery(statements.get(statements.size() - 1));
        }

        private static Table convertViaDataStream(
                StreamTableEnvironment tables, Table query, boolean upserts) {
            if (!upserts) {
                return tables.fromChangelogStream(tables.toChangelogStream(query));
            }
            Schema keyedSchema =
                    Schema.newBuilder()
                            .primaryKey(query.getResolvedSchema().getColumnNames().get(0))
                            .build();
            ChangelogMode mode = ChangelogMode.upsert();
            return tables.fromChangelogStream(
                    tables.toChangelogStream(query, Schema.derived(), mode), keyedSchema, mode);
        }

        public void executeSteps(ClockedJob job) throws Exception {
            StepInterpreter interpreter = new StepInterpreter(job);
            for (String line : steps) {
                interpreter.executeLine(line);
            }
        }

        /**
         * Sets the clocks and the result table of an unstarted {@code job} to their values at the
         * end of this run.
         */
        public void fastForwardJob(ClockedJob job) throws Exception {
            for (String line : steps) {
                new StepInterpreter(job).fastForwardLine(line);
            }
        }
    }

    public static List<Scenario> loadScenarios(String file) {
        String text =
                SqlScripts.readResource("/scenarios/" + file + ".txt")
                        .replaceAll("(?m)^--.*\n", "");
        return Arrays.stream(text.split("(?m)^== "))
                .filter(StringUtils::isNotBlank)
                .map(section ->
                        new Scenario(
                                section.lines().findFirst().orElseThrow(),
                                StringUtils.substringAfter(section, "\n")))
                .toList();
    }

    /** Returns the runs, split at each savepoint. */
    public List<JobRun> parseRuns() {
        List<JobRun> runs = new ArrayList<>();
        String sql = "";
        for (String run : text.split("(?m)^savepoint$")) {
            sql = StringUtils.defaultIfBlank(run.replaceAll("(?m)^(>|with|so far) .*$", ""), sql);
            runs.add(
                    new JobRun(
                            sql,
                            run.lines()
                                    .filter(line -> line.startsWith("> "))
                                    .map(line -> line.substring(2))
                                    .toList()));
        }
        return runs;
    }

    /**
     * Returns a test per scenario in {@code file} and backend, plus one on stock Flink if the
     * scenario requests it.
     */
    public static List<DynamicTest> createTests(String file, Path savepointDirectory) {
        List<DynamicTest> tests = new ArrayList<>();
        for (Scenario scenario : loadScenarios(file)) {
            for (BackendType backend : BackendType.values()) {
                Executable run =
                        () ->
                                scenario.executeRunsFrom(
                                        0, scenario.createJob(backend), savepointDirectory);
                tests.add(dynamicTest(scenario + ", " + backend, run));
            }
            if (scenario.text.contains(BASELINE_DIRECTIVE)) {
                tests.add(
                        dynamicTest(
                                scenario + ", stock Flink",
                                () -> scenario.executeOnBaseline(savepointDirectory)));
            }
        }
        return tests;
    }

    /** Returns a configured job that has not been started. */
    public ClockedJob createJob(BackendType backend) {
        ClockedJob job = new ClockedJob(backend);
        if (StringUtils.containsAny(text, "EVENT_TIME", "FOR SYSTEM_TIME", "ORDER BY ts DESC")) {
            job.withEventTime();
        }
        return text.contains("with mini-batch") ? job.withMiniBatch(1000) : job;
    }

    private void executeOnBaseline(Path savepointDirectory) throws Exception {
        String ttl = StringUtils.substringBetween(text, BASELINE_DIRECTIVE, "\n");
        String unhintedText =
                StringUtils.substringBefore(text, BASELINE_DIRECTIVE)
                        .replaceAll("/\\*\\+.*?\\*/", "");
        new Scenario(name, unhintedText)
                .executeRunsFrom(
                        0,
                        createJob(BackendType.HEAP)
                                .withPlugin(false)
                                .setOption(TableEnvironments.JOB_TTL, ttl),
                        savepointDirectory);
    }

    /** Executes the runs from {@code firstRunIndex} on, and closes {@code job}. */
    public void executeRunsFrom(int firstRunIndex, ClockedJob job, Path savepointDirectory)
            throws Exception {
        List<JobRun> runs = parseRuns();
        try (job) {
            for (int i = firstRunIndex; i < runs.size(); i++) {
                if (i > firstRunIndex) {
                    job.stopWithSavepoint(savepointDirectory);
                }
                runs.get(i).executeSteps(job.startQuery(runs.get(i)::createQuery));
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
