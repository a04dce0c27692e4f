// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.parser.HintedSql;
import io.scopedttl.support.SqlScripts;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.operations.PlannerQueryOperation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that a hint at any token boundary is either rejected or opens a scope. */
class ArbitraryHintPositionsTest {
    private static final TableEnvironment ENV = DialectEnvironments.createHintedEnvironment();
    private static final Pattern TOKEN_BOUNDARY = Pattern.compile("[ (),]|$");

    @ParameterizedTest
    @MethodSource("io.scopedttl.dialect.Position#loadPositions")
    void rejectsOrAppliesHintAtEveryTokenBoundary(Position position) {
        String unhintedQuery = SqlScripts.removeHints(position.query()).replaceAll(" +", " ");
        for (MatchResult boundary : TOKEN_BOUNDARY.matcher(unhintedQuery).results().toList()) {
            String sql =
                    new StringBuilder(unhintedQuery)
                            .insert(boundary.start(), " /*+ STATE_TTL('7h') */ ")
                            .toString();
            PlannerQueryOperation query;
            try {
                query = (PlannerQueryOperation) ENV.sqlQuery(sql).getQueryOperation();
            } catch (ValidationException | SqlParserException error) {
                continue;
            }
            if (!HintedSql.parse(sql).getHints().isEmpty()
                    && !position.name().equals("unused CTE")) {
                assertThat(RelOptUtil.toString(query.getCalciteTree()))
                        .as(sql)
                        .contains("ttl=[7h]");
            }
        }
    }
}
