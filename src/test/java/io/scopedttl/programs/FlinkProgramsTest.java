// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import static io.scopedttl.support.TableEnvironments.JOB_TTL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests on Flink's own test programs that a hint on the outermost block is equivalent to the
 * job-wide TTL option.
 */
class FlinkProgramsTest {
    private static final Duration TTL = Duration.ofHours(7);
    private static final Map<String, Integer> OUTCOME_COUNTS = new TreeMap<>();
    private static Set<String> retentionReaders;

    @BeforeAll
    static void findRetentionReaders() throws Exception {
        retentionReaders =
                RetentionReaders.findClassNames().stream()
                        .filter(name -> !RetentionReaders.WINDOW_AGGREGATES.contains(name))
                        .map(StringUtils::lowerCase)
                        .collect(Collectors.toSet());
    }

    @AfterAll
    static void printOutcomeCounts() {
        System.out.println("Flink's test programs: " + OUTCOME_COUNTS);
    }

    @ParameterizedTest
    @MethodSource("io.scopedttl.programs.Program#loadPrograms")
    void producesSamePlanAsJobWideTtl(Program program) throws Exception {
        TableEnvironment baselineEnv =
                program.createEnvironment(TableEnvironments.createBaselineSettings());
        TableEnvironment pluginEnv =
                program.createEnvironment(EnvironmentSettings.inStreamingMode());
        baselineEnv.getConfig().setIdleStateRetention(TTL);
        pluginEnv.getConfig().setIdleStateRetention(TTL);
        String expected;
        try {
            expected = compilePlan(program.createStatementSet(baselineEnv, null));
        } catch (Exception compileError) {
            compareExplanations(program, baselineEnv, pluginEnv);
            return;
        }
        assertThat(compilePlan(program.createStatementSet(pluginEnv, null))).isEqualTo(expected);

        pluginEnv.getConfig().set(JOB_TTL, "36h");
        JsonNode hinted =
                parsePlanWithoutSinkState(compilePlan(program.createStatementSet(pluginEnv, TTL)));
        hinted.get("nodes").forEach(FlinkProgramsTest::verifyAndRemoveConfiguredRetention);
        JsonNode jobWide = parsePlanWithoutSinkState(expected);
        jobWide.get("nodes").forEach(FlinkProgramsTest::setTtlOnUnhintedInputs);
        if (!hinted.equals(jobWide)
                && program.createStatementSet(pluginEnv, TTL)
                        .explain()
                        .contains("lengthened from")) {
            revertExtendedRetentions(hinted, jobWide);
        }
        assertThat(hinted.toPrettyString()).isEqualTo(jobWide.toPrettyString());
        OUTCOME_COUNTS.merge("compiled", 1, Integer::sum);
    }

    /**
     * Replaces each retention in {@code hinted} that a join has extended by the one in {@code
     * jobWide}.
     */
    private static void revertExtendedRetentions(JsonNode hinted, JsonNode jobWide) {
        Iterator<JsonNode> expectedTtls = jobWide.findValues("ttl").iterator();
        for (JsonNode state : hinted.findParents("ttl")) {
            String expected = expectedTtls.next().asText();
            assertThat(TimeUtils.parseDuration(state.get("ttl").asText()))
                    .isGreaterThanOrEqualTo(TimeUtils.parseDuration(expected));
            ((ObjectNode) state).put("ttl", expected);
        }
    }

    private static void compareExplanations(
            Program program, TableEnvironment baselineEnv, TableEnvironment pluginEnv)
            throws Exception {
        ExplainOutput expected;
        try {
            expected = explainJob(program.createStatementSet(baselineEnv, null));
        } catch (RuntimeException baselineError) {
            assertThatThrownBy(() -> explainJob(program.createStatementSet(pluginEnv, null)))
                    .hasSameClassAs(baselineError);
            assertThatThrownBy(() -> explainJob(program.createStatementSet(pluginEnv, TTL)))
                    .hasSameClassAs(baselineError);
            OUTCOME_COUNTS.merge("also rejected by the baseline", 1, Integer::sum);
            return;
        }
        assertThat(explainJob(program.createStatementSet(pluginEnv, null))).isEqualTo(expected);

        pluginEnv.getConfig().set(JOB_TTL, "36h");
        ExplainOutput hinted = explainJob(program.createStatementSet(pluginEnv, TTL));
        assertThat(hinted.getPlan()).isEqualTo(expected.getPlan());
        assertThat(hinted.getFragments()).isNotEmpty();
        assertThat(hinted.getRetentions())
                .allMatch(line -> line.matches("Sink .*|\\w+ \\[7h(, 7h)*]"));
        OUTCOME_COUNTS.merge("explained", 1, Integer::sum);
    }

    /**
     * Verifies and removes the retention in the configuration of {@code node}, where a node that
     * reads the TTL but has no "state" entry stores it.
     */
    private static void verifyAndRemoveConfiguredRetention(JsonNode node) {
        if (node.get("configuration") instanceof ObjectNode nodeConfiguration) {
            nodeConfiguration.remove(HintedNodes.HINTED.key());
            nodeConfiguration.remove(HintedNodes.SOURCE.key());
            nodeConfiguration.remove(HintedNodes.RETRACTING_INPUTS.key());
            nodeConfiguration
                    .properties()
                    .removeIf(option ->
                            option.getKey().startsWith(HintedNodes.INEXACT_COLUMNS_PREFIX));

            if (nodeConfiguration.isEmpty()) {
                ((ObjectNode) node).remove("configuration");
            }
        }
        String name = getNodeType(node).replace("-", "");
        if (!retentionReaders.contains(name) || node.has("state")) {
            return;
        }
        ObjectNode configuration = ((ObjectNode) node).withObjectProperty("configuration");
        JsonNode retention = configuration.remove(JOB_TTL);
        // Sinks and lookup joins keep state only with a "state" entry, and a process table function
        // only with a table argument.
        if (!List.of("sink", "lookupjoin").contains(name)
                && (!name.equals("processtablefunction")
                        || node.toString().contains("TABLE_ARG_CALL"))) {
            assertThat(retention).as(name).isNotNull();
            assertThat(TimeUtils.parseDuration(retention.asText())).isEqualTo(TTL);
        }
        if (configuration.isEmpty()) {
            ((ObjectNode) node).remove("configuration");
        }
    }

    /**
     * Sets {@code TTL} on the multi-join inputs that a keyed hint omits. Stock Flink disables their
     * expiry, whereas a scope applies to them.
     */
    private static void setTtlOnUnhintedInputs(JsonNode node) {
        if (getNodeType(node).equals("multi-join")) {
            for (JsonNode input : node.path("state")) {
                if (input.get("ttl").asText().equals("0 ms")) {
                    ((ObjectNode) input).put("ttl", TimeUtils.formatWithHighestUnit(TTL));
                }
            }
        }
    }

    private static JsonNode parsePlanWithoutSinkState(String plan) throws Exception {
        JsonNode tree = new ObjectMapper().readTree(plan);
        for (JsonNode node : tree.get("nodes")) {
            if (getNodeType(node).equals("sink")) {
                ((ObjectNode) node).remove("state");
            }
        }
        return tree;
    }

    private static String getNodeType(JsonNode node) {
        return StringUtils.substringBetween(node.get("type").asText(), "stream-exec-", "_");
    }

    private static String compilePlan(StatementSet job) {
        ExecNodeContext.resetIdCounter();
        return removeGeneratedIds(job.compilePlan().asJsonString());
    }

    private static ExplainOutput explainJob(StatementSet job) {
        return new ExplainOutput(removeGeneratedIds(job.explain()));
    }

    /**
     * Removes the numeric suffixes of generated names from {@code plan}, because Flink increments
     * them across statements.
     */
    private static String removeGeneratedIds(String plan) {
        return plan.replaceAll("(\\$cor|anonymous_\\w*\\$)\\d+", "$1");
    }
}
