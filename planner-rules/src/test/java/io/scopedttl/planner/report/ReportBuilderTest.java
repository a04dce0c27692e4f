// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.planner.PlanFixture;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportBuilderTest {
    @Test
    void describesEachInputOfJoin() {
        Operator join =
                PlanFixture.findReportedOperator(
                        "SELECT /*+ STATE_TTL('1h', 'p' = '3d') */ topic FROM clicks c LEFT JOIN pages p ON page = p.id",
                        "Join");
        assertThat(join.getOutputMode()).isEqualTo(Operator.OutputMode.DELETES);
        assertThat(join.getStates())
                .extracting(State::getKeyColumns)
                .containsExactly(List.of("page"), List.of("id"));
        assertThat(join.getStates())
                .extracting(State::getOrigin)
                .containsExactly(State.Origin.FRAGMENT, State.Origin.KEYED_HINT);
        assertThat(join.getStates())
                .extracting(state -> state.hasTrait(State.Trait.OUTER_SIDE))
                .containsExactly(true, false);
        assertThat(join.getStates())
                .extracting(state -> state.hasTrait(State.Trait.ONE_ROW_PER_KEY))
                .containsExactly(false, true);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT flag, COUNT(*) FROM clicks GROUP BY flag          | AGGREGATE | true
                    SELECT flag, COUNT(DISTINCT id) FROM clicks GROUP BY flag | AGGREGATE | false
                    SELECT DISTINCT id FROM clicks                           | DISTINCT  | false
                    """)
    void classifiesAggregate(String sql, OperatorCategory expectedCategory, boolean isBounded) {
        Operator aggregate = PlanFixture.findReportedOperator(sql, "GroupAggregate");
        assertThat(aggregate.getCategory()).isEqualTo(expectedCategory);
        assertThat(aggregate.getStates().getFirst().hasTrait(State.Trait.BOUNDED))
                .isEqualTo(isBounded);
        assertThat(aggregate.getStates().getFirst().hasTrait(State.Trait.STOCK_EXPIRY)).isTrue();
    }

    @Test
    void describesMaterializerOfSink() {
        Operator sink =
                PlanFixture.findReportedOperator(
                        "INSERT INTO keyed /*+ STATE_TTL('1h') */ SELECT COUNT(*), id FROM visitors GROUP BY id ON CONFLICT DO DEDUPLICATE",
                        "Sink");
        assertThat(sink.getTable()).isEqualTo("keyed");
        assertThat(sink.getAssignmentReason()).isEqualTo(Operator.AssignmentReason.OWN);
        assertThat(sink.getStates().getFirst().getKeyColumns()).containsExactly("k");
        assertThat(sink.getSignature().getStateSchema().getStateDigests())
                .containsOnlyKeys("values");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('v' = '1h') */ DISTINCT id FROM visitors v | false
                    SELECT /*+ STATE_TTL('v' = '1h') */ id FROM visitors v LIMIT 1  | true
                    """)
    void reportsKeyedHintThatAppliesToNoOperator(String sql, boolean expected) {
        assertThat(
                        PlanFixture.createReport(sql).findings().stream()
                                .anyMatch(
                                        finding -> finding.getCode().equals("ignored-keyed-hint")))
                .isEqualTo(expected);
    }
}
