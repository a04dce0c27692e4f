// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.flink.Nodes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClosedPeriodPlannerTest {
    private static final String SELECT = "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ ";

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            textBlock =
                    """
                    CAST(ts AS DATE)                              ; true
                    FLOOR(ts TO HOUR)                             ; true
                    CEIL(ts TO DAY)                               ; true
                    DATE_FORMAT(ts, 'yyyyMMdd')                   ; true
                    YEAR(ts), MONTH(ts)                           ; true
                    lang, CAST(ts + INTERVAL '8' HOUR AS DATE)    ; true
                    CAST(CAST(ts AS DATE) AS STRING) || 'Z'       ; true
                    SUBSTRING(CAST(ts AS STRING), 1, 10)          ; true
                    TO_DATE(CAST(ts AS STRING))                   ; true
                    SUBSTRING(CAST(ts AS STRING), 12, 2)          ; false
                    SUBSTRING(CAST(ts AS STRING), -12, 2)         ; false
                    DATE_FORMAT(ts, 'HH')                         ; false
                    DATE_FORMAT(ts, lang)                         ; false
                    HOUR(ts)                                      ; false
                    DAYOFWEEK(CAST(ts AS DATE))                   ; false
                    CAST(FLOOR(ts TO HOUR) AS TIME)               ; false
                    CAST(pt AS DATE)                              ; false
                    CAST(TO_TIMESTAMP(lang) AS DATE)              ; false
                    ts                                            ; false
                    """)
    void marksAggregateOnlyIfKeyHasPeriodOfRowTime(String key, boolean expected) {
        assertThat(
                        findMarks(SELECT + "COUNT(*) FROM clicks GROUP BY " + key).stream()
                                .anyMatch(mark -> mark.startsWith("GroupAggregate period-column")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT /*+ STATE_TTL('1h') */ COUNT(*) FROM clicks GROUP BY CAST(ts AS DATE)",
                "SELECT /*+ STATE_TTL('0', EVENT_TIME) */ COUNT(*) FROM clicks GROUP BY CAST(ts AS DATE)",
                SELECT
                        + "COUNT(*) FROM (SELECT MAX(ts) t FROM clicks GROUP BY id) GROUP BY CAST(t AS DATE)",
                SELECT
                        + "COUNT(*) FROM (SELECT CAST(ts AS DATE) d FROM clicks UNION ALL SELECT DATE '2020-01-01' FROM sales) GROUP BY d"
            })
    void marksNothingWithoutEventTimeOrRowTime(String sql) {
        assertThat(findMarks(sql)).isEmpty();
    }

    @Test
    void marksJoinInputThatHasTheTime() {
        assertThat(
                        findMarks(
                                SELECT
                                        + "COUNT(*) FROM clicks c JOIN sales s ON id = click GROUP BY CAST(s.ts AS DATE)"))
                .contains("Join late-time-input 1", "GroupAggregate period-column 0");
    }

    @Test
    void marksEachOperatorUpstreamOfComputedRowTime() {
        assertThat(
                        findMarks(
                                SELECT + "COUNT(*) FROM pushed GROUP BY CAST(ts AS DATE)",
                                PlanFixture.MINI_BATCH_OPTIONS))
                .containsExactlyInAnyOrder(
                        "MiniBatchAssigner late-time-input 0",
                        "Calc late-time-input 0",
                        "LocalGroupAggregate late-time-input 0",
                        "GlobalGroupAggregate period-column 0");
    }

    private static List<String> findMarks(String sql, String... options) {
        return PlanFixture.getExecNodes(PlanFixture.createPlan(sql, options)).stream()
                .flatMap(ClosedPeriodPlannerTest::formatMarks)
                .toList();
    }

    private static Stream<String> formatMarks(ExecNode<?> node) {
        return Stream.of("period-column", "late-time-input", "late-time-column")
                .flatMap(key ->
                        ((ExecNodeBase<?>) node)
                                        .getPersistedConfig()
                                        .getOptional(
                                                ConfigOptions.key("scoped-ttl." + key)
                                                        .intType()
                                                        .noDefaultValue())
                                        .map(value ->
                                                Nodes.getNodeName(node) + " " + key + " " + value)
                                        .stream());
    }
}
