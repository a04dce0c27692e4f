// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.TableEnvironments;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies that the plug-in does not change unhinted statements, and that the session state equals
 * that of stock Flink.
 */
class SessionTest {
    private static final String HINT = "/*+ STATE_TTL('1h') */";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT visitor, COUNT(*) FROM clicks GROUP BY visitor",
                "SELECT id, SUM(page) OVER (PARTITION BY visitor ORDER BY ts) FROM clicks",
                "SELECT /*+ STATE_TTL('c' = '1h') */ c.id, v.id FROM clicks c JOIN visitors v ON c.visitor = v.id",
                "SELECT id, x FROM clicks, UNNEST(ARRAY[page, visitor]) t (x) ORDER BY id LIMIT 3",
                "SELECT id, page FROM clicks /* STATE_TTL('1h') */ WHERE id IN (SELECT click FROM sales)"
            })
    void compilesUnhintedStatementToBaselinePlan(String query) {
        assertThat(compilePlan(TableEnvironments.createWithPlugin(), query))
                .isEqualTo(compilePlan(TableEnvironments.createBaseline(), query));
    }

    private static String compilePlan(TableEnvironment env, String query) {
        ExecNodeContext.resetIdCounter();
        return env.compilePlanSql("INSERT INTO out1 " + query).asJsonString();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void preservesConfigurationAfterPlanning(boolean hasJobTtl) {
        String query = "SELECT %s visitor, COUNT(*) FROM clicks GROUP BY visitor";
        TableEnvironment hinted = TableEnvironments.createWithPlugin();
        TableEnvironment baseline = TableEnvironments.createBaseline();
        if (!hasJobTtl) {
            hinted.getConfig().getConfiguration().removeKey(TableEnvironments.JOB_TTL);
            baseline.getConfig().getConfiguration().removeKey(TableEnvironments.JOB_TTL);
        }

        compilePlan(hinted, query.formatted(HINT));
        compilePlan(baseline, query.formatted(""));

        assertThat(getSettings(hinted)).isEqualTo(getSettings(baseline));
        assertThat(hinted.getConfig().getPlannerConfig()).isSameAs(PlannerConfig.EMPTY_CONFIG);
    }

    /** The first query fails in the optimizer, and the second after its fragment was translated. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT %s id, SUM(words) OVER (ORDER BY PROCTIME()) FROM pages",
                "SELECT %s id, page FROM clicks ORDER BY ms OFFSET 3 ROWS"
            })
    void preservesConfigurationAfterFailedPlanning(String query) {
        TableEnvironment hinted = TableEnvironments.createWithPlugin();
        TableEnvironment baseline = TableEnvironments.createBaseline();

        assertThatThrownBy(() -> hinted.explainSql(query.formatted(HINT)))
                .isInstanceOf(TableException.class);
        assertThatThrownBy(() -> baseline.explainSql(query.formatted("")))
                .isInstanceOf(TableException.class);

        assertThat(getSettings(hinted)).isEqualTo(getSettings(baseline));
        assertThat(hinted.getConfig().getPlannerConfig()).isSameAs(PlannerConfig.EMPTY_CONFIG);
    }

    /**
     * Returns the configuration of {@code env} without the query start time, which Flink does not
     * remove after a failed statement.
     */
    private static Map<String, String> getSettings(TableEnvironment env) {
        Map<String, String> settings = env.getConfig().getConfiguration().toMap();
        settings.keySet().removeIf(key -> key.startsWith("__table.query-start"));
        return settings;
    }

    @Test
    void restoresContextClassLoaderAfterCreatingEnvironment() {
        ClassLoader originalLoader = Thread.currentThread().getContextClassLoader();

        TableEnvironments.createWithPlugin();

        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(originalLoader);
    }

    @Test
    void createsEnvironmentAfterFailedCreation() {
        ClassLoader originalLoader = Thread.currentThread().getContextClassLoader();
        Configuration invalidConfig =
                Configuration.fromMap(Map.of("table.catalog-store.kind", "nosuch"));

        assertThatThrownBy(() -> TableEnvironment.create(invalidConfig))
                .isInstanceOf(ValidationException.class);

        TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        assertThat(env.explainSql("SELECT " + HINT + " DISTINCT a FROM (VALUES 1, 2) t (a)"))
                .contains("ttl=[1h]");
        assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(originalLoader);
    }
}
