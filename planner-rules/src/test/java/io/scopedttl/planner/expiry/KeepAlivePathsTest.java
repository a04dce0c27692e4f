// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.runtime.output.OutputRoute.KeepAliveMode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeepAlivePathsTest {
    private static final String PRODUCER_SQL =
            "(SELECT /*+ STATE_TTL('3d') */ page, MAX(ms) m FROM clicks GROUP BY page)";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    INSERT INTO out1 SELECT page, m + 1 FROM %s | REPEATED_ROW
                    SELECT LAST_VALUE(m) FROM %s | REFRESH_RECORD
                    SELECT SUM(page) OVER (ORDER BY m) FROM %s | REFRESH_RECORD
                    SELECT SUM(m * RAND()) FROM %s | REFRESH_RECORD
                    SELECT m FROM %s LEFT JOIN sales ON page = click | REFRESH_RECORD
                    INSERT INTO keyed SELECT m, page FROM %s ON CONFLICT DO DEDUPLICATE | REFRESH_RECORD
                    SELECT COUNT(*) FROM (SELECT m, PROCTIME() pt FROM %s) GROUP BY TUMBLE(pt, INTERVAL '1' HOUR) | NONE
                    """)
    void selectsFormOfKeepAliveByConsumer(String template, KeepAliveMode expected) {
        FragmentedPlan plan = PlanFixture.translatePlan(template.formatted(PRODUCER_SQL));
        KeepAlivePaths paths = new KeepAlivePaths(PlanFixture.getExecNodes(plan));
        ExecNode<?> producer = PlanFixture.findFirstExecNode(plan, "GroupAggregate");

        assertThat(paths.getOutputMode(producer)).isEqualTo(expected);
        assertThat(paths.isSender(producer)).isTrue();
        assertThat(paths.isReceiver(producer)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"ms DESC, true", "ms, true", "pt, false"})
    void treatsEveryTop1ThatCanUpdateAsOrigin(String order, boolean expected) {
        FragmentedPlan plan =
                PlanFixture.translatePlan(
                        "SELECT /*+ STATE_TTL('1h') */ id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY page ORDER BY %s) n FROM clicks) WHERE n = 1"
                                .formatted(order));

        assertThat(PlanFixture.getExecNodes(plan).stream().anyMatch(KeepAlivePaths::isOrigin))
                .isEqualTo(expected);
    }
}
