// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Job;
import io.scopedttl.runtime.Retention;
import io.scopedttl.spi.ScopedPlanner;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.operations.QueryOperation;
import org.junit.jupiter.api.Test;

class ScopedBatchPlannerTest {
    @Test
    void ignoresHintsAndReportsBatchJob() {
        TableEnvironmentImpl environment =
                PlanFixture.createEnvironment(EnvironmentSettings.inBatchMode());
        ScopedPlanner planner = ScopedPlanner.of(environment);
        QueryOperation query =
                environment
                        .sqlQuery("SELECT /*+ STATE_TTL('1h') */ COUNT(*) FROM visitors")
                        .getQueryOperation();
        assertThat(planner.withRetention(query, Retention.parse("1h"))).isSameAs(query);
        assertThat(planner.isAppendOnly(query)).isTrue();
        assertThat(
                        planner.createReport(
                                        List.of(query),
                                        UnaryOperator.identity(),
                                        UnaryOperator.identity())
                                .jobs())
                .singleElement()
                .matches(Job::isBatch);
    }
}
