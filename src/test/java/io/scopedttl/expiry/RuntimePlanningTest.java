// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.support.TableEnvironments;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests in which plans the runtime is installed, and which settings it rejects. */
class RuntimePlanningTest {
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String INSERT =
            "INSERT INTO keyed %s SELECT COUNT(*), visitor FROM clicks GROUP BY visitor ON CONFLICT DO DEDUPLICATE";

    private static long countWrappedOperators(String hint, TableEnvironment loadingEnv)
            throws Exception {
        String json =
                TableEnvironments.createWithPlugin()
                        .compilePlanSql(INSERT.formatted(hint))
                        .asJsonString();
        Planner planner = ((TableEnvironmentImpl) loadingEnv).getPlanner();
        List<Transformation<?>> sinks =
                planner.translatePlan(planner.loadPlan(PlanReference.fromJsonString(json)));
        return sinks.get(0).getTransitivePredecessors().stream()
                .filter(transformation ->
                        transformation instanceof OneInputTransformation<?, ?> oneInput
                                && oneInput.getOperatorFactory() instanceof ExpiringOperatorFactory)
                .count();
    }

    @Test
    void installsRuntimeInLoadedPlanOnlyIfHinted() throws Exception {
        // The aggregate, the materializer, and the two operators that carry refresh records between
        // them.
        assertThat(countWrappedOperators(HINT, TableEnvironments.createWithPlugin())).isEqualTo(4);
        assertThat(countWrappedOperators("", TableEnvironments.createWithPlugin())).isZero();
        assertThat(countWrappedOperators(HINT, TableEnvironments.createBaseline())).isZero();
    }

    @Test
    void wrapsNoOperatorsWhenRuntimeIsDisabled() throws Exception {
        TableEnvironment env = TableEnvironments.createWithPlugin();
        env.getConfig().set("scoped-ttl.runtime.enabled", "false");

        assertThat(countWrappedOperators(HINT, env)).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "table.exec.sink.upsert-materialize-strategy.type, ADAPTIVE",
        "state.changelog.enabled, true",
        "table.exec.async-state.enabled, true"
    })
    void rejectsIncompatibleSettingByName(String key, String value) {
        TableEnvironment env = TableEnvironments.createWithPlugin();
        env.getConfig().set("state.backend.type", "forst").set(key, value);

        assertThatThrownBy(() -> env.explainSql(INSERT.formatted(HINT)))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(key);
    }
}
