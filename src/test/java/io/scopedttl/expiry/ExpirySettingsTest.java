// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.support.TableEnvironments;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.types.logical.ArrayType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the expiry settings that the runtime receives for each operator, from a serialized and
 * reloaded plan.
 */
class ExpirySettingsTest {
    private final TableEnvironment tables = TableEnvironments.createWithPlugin();

    /** An aggregate function whose result is its accumulator, which it continues to mutate. */
    public static final class MutableSumFunction extends AggregateFunction<long[], long[]> {
        private static final long serialVersionUID = 1L;

        @Override
        public long[] createAccumulator() {
            return new long[1];
        }

        public void accumulate(long[] sum, Long value) {
            sum[0] += value;
        }

        public void retract(long[] sum, Long value) {
            sum[0] -= value;
        }

        @Override
        public long[] getValue(long[] sum) {
            return sum;
        }
    }

    @BeforeEach
    void registerFunctionAndViews() {
        tables.createTemporarySystemFunction("gather", MutableSumFunction.class);
        tables.executeSql(
                "CREATE VIEW peaks AS SELECT visitor k, MAX(page) v FROM clicks GROUP BY visitor");
    }

    @Test
    void indexesDistinctSetsByArguments() throws Exception {
        String query =
                "COUNT(DISTINCT page) + SUM(DISTINCT ms) + SUM(DISTINCT page), CHAR_LENGTH(LISTAGG(DISTINCT lang)) + COUNT(DISTINCT lang) FROM clicks";

        assertThat(planSettings("out1", "'1h'", query).get(0).getListedDistinctIndexes())
                .containsExactly(2);
    }

    @Test
    void marksOnlyUserDefinedFunctionResultsAsMutable() throws Exception {
        String query = "page, %s(id)[1] FROM clicks GROUP BY page";

        assertThat(
                        planSettings("out1", "'1h'", query.formatted("gather"))
                                .get(0)
                                .getMutableResultType()
                                .getChildren())
                .singleElement()
                .isInstanceOf(ArrayType.class);
        assertThat(
                        planSettings("out1", "'1h'", query.formatted("ARRAY_AGG"))
                                .get(0)
                                .getMutableResultType())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "COUNT(DISTINCT k), peaks, true",
        "COUNT(k), peaks, true",
        "COUNT(DISTINCT k), appended, false"
    })
    void configuresLocalAggregateOnlyIfItCanCancelOutRows(
            String call, String input, boolean expectsSettings) throws Exception {
        tables.getConfig()
                .set("table.exec.mini-batch.enabled", "true")
                .set("table.exec.mini-batch.size", "9")
                .set("table.exec.mini-batch.allow-latency", "1 s");
        tables.executeSql("CREATE VIEW appended AS SELECT id k, page v FROM clicks");

        assertThat(planSettings("out1", "'1h'", "v, " + call + " FROM " + input + " GROUP BY v"))
                .filteredOn(settings -> settings.getKind() == OperatorKind.LOCAL_AGGREGATE)
                .hasSize(expectsSettings ? 1 : 0);
    }

    private List<ExpirySettings> planSettings(String sink, String hint, String query)
            throws Exception {
        return loadSettings(compilePlan(sink, hint, query));
    }

    private String compilePlan(String sink, String hint, String query) {
        return tables.compilePlanSql(
                        "INSERT INTO %s /*+ STATE_TTL(%s) */ SELECT %s"
                                .formatted(sink, hint, query))
                .asJsonString();
    }

    /**
     * Returns the expiry settings of the operators in the plan {@code json}, in topological order.
     */
    private List<ExpirySettings> loadSettings(String json) throws Exception {
        Planner planner = ((TableEnvironmentImpl) tables).getPlanner();
        Transformation<?> sink =
                planner.translatePlan(planner.loadPlan(PlanReference.fromJsonString(json))).get(0);
        return sink.getTransitivePredecessors().stream()
                .sorted(Comparator.comparing(Transformation::getId))
                .filter(transformation -> transformation instanceof OneInputTransformation)
                .map(transformation ->
                        ((OneInputTransformation<?, ?>) transformation).getOperatorFactory())
                .filter(ExpiringOperatorFactory.class::isInstance)
                .map(factory ->
                        ReflectionAccess.<ExpirySettings>readNullableField(factory, "expiry"))
                .filter(Objects::nonNull)
                .toList();
    }
}
