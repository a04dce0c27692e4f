// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.analysis.ChangelogAnalyzer.UpdateKind;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.planner.fragment.FragmentedPlan;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangelogAnalyzerTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    pt        | NONE       | false
                    pt DESC   | DECLARED   | false
                    ms        | UNDECLARED | true
                    """)
    void classifiesTopOneAndItsConsumers(
            String order, UpdateKind expectedKind, boolean isUndeclaredSource) {
        FragmentedPlan plan =
                PlanFixture.createPlan(
                        "SELECT /*+ STATE_TTL('1h') */ page FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY "
                                + order
                                + ") r FROM clicks) WHERE r = 1");
        FragmentNode root = plan.getNodes().getLast();
        assertThat(root.getUpdateKind()).isEqualTo(expectedKind);
        assertThat(ChangelogAnalyzer.isUndeclaredUpdateSource(root.getOperator())).isFalse();
        assertThat(ChangelogAnalyzer.isUndeclaredUpdateSource(root.getOperator().getInput(0)))
                .isEqualTo(isUndeclaredSource);
    }

    @Test
    void detectsSpuriousUpdatesOfKeepFirstDeduplicationWithMiniBatches() {
        FragmentedPlan plan =
                PlanFixture.createPlan(
                        "SELECT /*+ STATE_TTL('1h') */ page FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) r FROM clicks) WHERE r = 1",
                        PlanFixture.MINI_BATCH_OPTIONS);
        RelNode root = plan.getNodes().getLast().getOperator();
        assertThat(new ChangelogAnalyzer().getUpdateKind(root)).isEqualTo(UpdateKind.SPURIOUS);
        assertThat(new ChangelogAnalyzer().emitsUpdates(root)).isFalse();
    }

    @Test
    void treatsAccumulatorsAsPlannedUpdates() {
        FragmentedPlan plan =
                PlanFixture.createPlan(
                        "SELECT /*+ STATE_TTL('1h') */ id, COUNT(*) FROM visitors GROUP BY id",
                        PlanFixture.MINI_BATCH_OPTIONS);
        RelNode global =
                PlanFixture.findNodes(plan, "GlobalGroupAggregate").getFirst().getOperator();
        RelNode exchange = global.getInput(0);
        ChangelogAnalyzer analyzer = new ChangelogAnalyzer();
        assertThat(analyzer.getUpdateKind(exchange)).isEqualTo(UpdateKind.NONE);
        assertThat(analyzer.emitsUpdates(exchange)).isTrue();
        assertThat(analyzer.emitsUpdates(exchange.getInput(0).getInput(0))).isFalse();
        assertThat(ChangelogAnalyzer.hasPlannedRowKind(global, RowKind.DELETE)).isFalse();
    }
}
