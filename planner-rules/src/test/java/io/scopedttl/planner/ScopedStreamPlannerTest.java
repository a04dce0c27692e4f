// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.runtime.Retention;
import io.scopedttl.spi.ScopedPlanner;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.operations.QueryOperation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopedStreamPlannerTest {
    @Test
    void createsFragmentsOnlyForHintedStatement() {
        assertThat(PlanFixture.createPlan("SELECT DISTINCT id FROM visitors")).isNull();
        assertThat(
                        PlanFixture.resetEnvironment()
                                .explainSql(
                                        "SELECT /*+ STATE_TTL('1h') */ DISTINCT id FROM visitors"))
                .contains("hint at line 1, column 12");
    }

    @Test
    void appliesTableRetentionAsOwnToTopOperatorOnly() {
        TableEnvironmentImpl environment = PlanFixture.resetEnvironment();
        ScopedPlanner planner = ScopedPlanner.of(environment);
        QueryOperation query =
                environment
                        .sqlQuery("SELECT COUNT(*) FROM (SELECT DISTINCT id FROM visitors)")
                        .getQueryOperation();
        QueryOperation scoped = planner.withRetention(query, Retention.parse("1h"));
        Job job =
                planner.createReport(
                                List.of(scoped),
                                ScopedPlanner.NO_FILE_POSITION_MAPPER,
                                UnaryOperator.identity())
                        .jobs()
                        .getFirst();
        assertThat(scoped.getResolvedSchema()).isEqualTo(query.getResolvedSchema());
        assertThat(job.getFragments().getFirst().getOrigin()).isEqualTo(Fragment.Origin.TABLE_API);
        assertThat(job.getStatefulOperators(job.getFragments().getFirst()))
                .extracting(Operator::getAssignmentReason)
                .containsExactly(
                        Operator.AssignmentReason.INHERITED, Operator.AssignmentReason.OWN);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT id FROM visitors       | true
                    SELECT COUNT(*) FROM visitors | false
                    """)
    void detectsAppendOnlyQuery(String sql, boolean expected) {
        TableEnvironmentImpl environment = PlanFixture.resetEnvironment();
        assertThat(
                        ScopedPlanner.of(environment)
                                .isAppendOnly(environment.sqlQuery(sql).getQueryOperation()))
                .isEqualTo(expected);
    }
}
