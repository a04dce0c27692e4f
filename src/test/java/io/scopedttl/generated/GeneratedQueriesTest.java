// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.LastPlanInspector;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.junit.jupiter.api.Test;

/**
 * Checks that every operator of a generated job has the retention of its block, and that the plan
 * equals stock Flink's. {@code -Dgenerated.count} and {@code -Dgenerated.seed} select the jobs.
 */
class GeneratedQueriesTest {
    private static final int JOBS_PER_ENVIRONMENT = 100;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<String> violations = new ArrayList<>();
    private TableEnvironment hintedEnv;
    private TableEnvironment baselineEnv;
    private int exactCount;
    private int boundedCount;

    @Test
    void assignsBlockRetentionToEveryOperator() throws IOException {
        int jobCount = TestTier.getCount("generated.count", 50, 200);
        long firstSeed = Long.getLong("generated.seed", 1);
        long seed = firstSeed;
        for (int plannedCount = 0; plannedCount < jobCount; seed++) {
            if ((seed - firstSeed) % JOBS_PER_ENVIRONMENT == 0) {
                hintedEnv = registerTables(TableEnvironments.createWithPlugin());
                baselineEnv = registerTables(TableEnvironments.createBaseline());
                MultiJoinGuard.installListener(baselineEnv);
            }
            plannedCount += checkJob(seed) ? 1 : 0;
        }
        System.out.printf(
                "%d jobs (%d more that stock Flink cannot plan): %d operators exact, %d reordered or extended"
                        + " within bounds, %d faults%n",
                jobCount, seed - firstSeed - jobCount, exactCount, boundedCount, violations.size());

        assertThat(violations).isEmpty();
        assertThat(exactCount).isGreaterThan(jobCount);
    }

    /** Returns false if stock Flink cannot plan the job or produces an incorrect plan. */
    private boolean checkJob(long seed) throws IOException {
        QueryGenerator job = new QueryGenerator(seed);
        JsonNode baselinePlan;
        try {

            baselinePlan = compilePlan(baselineEnv, job, SqlScripts::removeHints);
        } catch (RuntimeException | AssertionError e) {
            return false;
        }
        List<String> jobViolations = new ArrayList<>();
        try {
            JsonNode plan = compilePlan(hintedEnv, job, sql -> sql);
            RetentionOracle oracle = new RetentionOracle(job, plan);
            exactCount += oracle.exactCount;
            boundedCount += oracle.boundedCount;
            jobViolations.addAll(oracle.violations);
            if (LastPlanInspector.hasUndecidedOperator(hintedEnv)) {
                jobViolations.add("an operator is undecided");
            }
            if (!new PlanStructure(plan).matchesBaseline(new PlanStructure(baselinePlan))) {
                jobViolations.add("the hints changed the plan");
            }

        } catch (RuntimeException | AssertionError e) {
            jobViolations.add("rejected: " + e + " at " + e.getStackTrace()[0]);
        }

        if (!jobViolations.isEmpty()) {
            violations.add("seed " + seed + ": " + jobViolations);
            System.out.printf(
                    "seed %d: %s%n%s%n%s%n%s%n",
                    seed,
                    jobViolations,
                    job.settings,
                    String.join(";\n", job.views),
                    String.join(";\n", job.inserts));
        }
        return true;
    }

    private static JsonNode compilePlan(
            TableEnvironment env, QueryGenerator job, UnaryOperator<String> sqlRewriter)
            throws IOException {
        job.settings.forEach(env.getConfig()::set);
        List.of(env.listTemporaryViews()).forEach(env::dropTemporaryView);
        job.views.forEach(view -> env.executeSql(sqlRewriter.apply(view)));
        StatementSet inserts = env.createStatementSet();
        job.inserts.forEach(insert -> inserts.addInsertSql(sqlRewriter.apply(insert)));
        ExecNodeContext.resetIdCounter();
        return JSON.readTree(inserts.compilePlan().asJsonString());
    }

    private static TableEnvironment registerTables(TableEnvironment env) {
        env.getConfig()
                .set("table.exec.mini-batch.allow-latency", "1s")
                .set("table.exec.mini-batch.size", "100")
                .set("table.exec.source.cdc-events-duplicate", "true")
                .set("table.exec.sink.require-on-conflict", "false");
        String table = "CREATE TABLE %s%d (k STRING, v BIGINT%s) WITH ('connector' = %s)";
        String changelog = "'filesystem', 'path' = 'none', 'format' = 'debezium-json'";
        for (int i = 0; i < QueryGenerator.UPSERT_TABLE_COUNT; i++) {
            env.executeSql(
                    table.formatted("upserts", i, ", PRIMARY KEY (k) NOT ENFORCED", changelog));
        }
        for (int i = 0; i < QueryGenerator.SINK_COUNT; i++) {
            env.executeSql(table.formatted("events", i, "", "'datagen'"));
            env.executeSql(table.formatted("plain", i, "", "'blackhole'"));
            env.executeSql(
                    table.formatted("keyed", i, ", PRIMARY KEY (v) NOT ENFORCED", "'blackhole'"));
        }
        return env;
    }
}
