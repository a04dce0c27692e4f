// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.runtime.time.EventTimeSettings;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventTimePlannerTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ page, COUNT(*) FROM clicks GROUP BY page | [Calc, WatermarkAssigner, Calc, GroupAggregate]
                    SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ id, COUNT(*) FROM pushed GROUP BY id | [Calc, GroupAggregate]
                    SELECT /*+ STATE_TTL('1h') */ page, COUNT(*) FROM clicks GROUP BY page | []
                    """)
    void plansOperatorsUpToEventTimeState(String sql, String expectedNodeNames) {
        List<ExecNode<?>> nodes = PlanFixture.getExecNodes(PlanFixture.translatePlan(sql));
        assertThat(
                        nodes.stream()
                                .filter(node -> findSettings(node) != null)
                                .map(Nodes::getNodeName)
                                .toList())
                .hasToString(expectedNodeNames);
    }

    @Test
    void flushesMiniBatchAtAssignerInterval() {
        FragmentedPlan plan =
                PlanFixture.translatePlan(
                        "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ page, COUNT(*) FROM clicks GROUP BY page",
                        PlanFixture.MINI_BATCH_OPTIONS);
        assertThat(
                        findSettings(PlanFixture.findFirstExecNode(plan, "GlobalGroupAggregate"))
                                .getFlushPeriodMillis())
                .isEqualTo(5000);
        assertThat(
                        findSettings(PlanFixture.findFirstExecNode(plan, "WatermarkAssigner"))
                                .getFlushPeriodMillis())
                .isZero();
    }

    private static EventTimeSettings findSettings(ExecNode<?> node) {
        Transformation<?> transformation = Transformations.getLastTransformation(node);
        Object factory =
                Transformations.hasOperator(transformation)
                        ? ReflectionAccess.readField(transformation, "operatorFactory")
                        : null;
        return factory instanceof ExpiringOperatorFactory
                ? ReflectionAccess.readNullableField(factory, "eventTime")
                : null;
    }
}
