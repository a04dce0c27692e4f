// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.ScopedTtl;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.AggregateFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how RETRACT_ON_EXPIRY is planned, reported and rejected. */
class RetractOnExpiryPlanningTest {
    private static final String HINT = "/*+ STATE_TTL('1h', RETRACT_ON_EXPIRY) */";

    private final TableEnvironment tables = TableEnvironments.createWithPlugin();

    /** An aggregate function that cannot retract. */
    public static final class Total extends AggregateFunction<Long, List<Long>> {
        private static final long serialVersionUID = 1L;

        @Override
        public List<Long> createAccumulator() {
            return new ArrayList<>();
        }

        public void accumulate(List<Long> values, Long value) {
            values.add(value);
        }

        @Override
        public Long getValue(List<Long> values) {
            return (long) values.size();
        }
    }

    @Test
    void rejectsAggregateFunctionWithoutRetract() {
        tables.createTemporarySystemFunction("TOTAL", Total.class);

        assertThatThrownBy(() -> tables.explainSql("\nSELECT " + HINT + " TOTAL(id) FROM clicks"))
                .isInstanceOf(ValidationException.class)
                .hasMessageContainingAll(
                        "line 2, column 12",
                        "the aggregate function TOTAL cannot take the retractions of RETRACT_ON_EXPIRY. Give the function a retract method");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    REFRESH_ON_READ | cannot be combined with REFRESH_ON_READ
                    'visitor' = '0' | 'visitor' is not an input of the scope
                    EVENT_TIME      | reads visitors, which has none. Declare a WATERMARK for it, or exempt it with 'visitors' = '0'
                    """)
    void rejectsArgument(String argument, String expectedCause) {
        assertThatThrownBy(() ->
                        tables.explainSql(
                                "\nSELECT "
                                        + HINT.replace(")", ", " + argument + ")")
                                        + " c.id FROM clicks c JOIN visitors v ON c.visitor = v.id"))
                .hasMessageContainingAll("line 2, column 12", expectedCause);
    }

    @Test
    void rejectsAppendOnlySinkWithoutPrintingOptions() {
        tables.executeSql(
                "CREATE TABLE files (id BIGINT) WITH ('connector' = 'filesystem', 'path' = 'secret', 'format' = 'raw')");

        assertThatThrownBy(() ->
                        tables.explainSql("INSERT INTO files SELECT " + HINT + " id FROM clicks"))
                .hasMessageContainingAll(
                        "line 1, column 30",
                        "files' cannot take the retractions",
                        "Write to a table that takes deletes")
                .hasMessageNotContaining("secret");
    }

    @Test
    void rejectsTryResolve() {
        tables.getConfig().set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");

        assertThatThrownBy(() -> tables.explainSql("SELECT " + HINT + " id FROM clicks"))
                .hasMessageContaining("under TRY_RESOLVE");
    }

    @Test
    void explainsWithAdvice() {
        assertThat(
                        tables.explainSql(
                                "SELECT "
                                        + HINT
                                        + " page, COUNT(*), UUID() FROM clicks GROUP BY page",
                                ExplainDetail.PLAN_ADVICE))
                .containsSubsequence(
                        "Physical Plan With Advice",
                        "RetractOnExpiry(mode=[APPEND], key=[page]",
                        "[ADVICE] You might want to enable local-global",
                        "Optimized Execution Plan");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "c1", "x"})
    void prefersAliasToTableName(String alias) {
        String query =
                "SELECT %s %2$s.id FROM clicks %2$s JOIN clicks b ON %2$s.id = b.page"
                        .formatted(
                                HINT.replace(")", ", 'clicks' = '2h', '" + alias + "' = '3h')"),
                                alias);

        assertThat(tables.explainSql(query)).contains("key=[id], ttl=[3h", "key=[page], ttl=[2h");
    }

    @Test
    void storesOnlyNeededColumnsAndRows() {
        assertThat(
                        tables.explainSql(
                                "SELECT "
                                        + HINT
                                        + " page, COUNT(DISTINCT visitor) FROM clicks WHERE ms > 5 GROUP BY page"))
                .containsPattern(
                        "RetractOnExpiry\\(mode=\\[DISTINCT], key=\\[page, visitor].*\\n.*Exchange.*\\n.*Calc\\(select=\\[page, visitor], where=\\[\\(ms > 5\\)]");
    }

    @Test
    void plansMaximumOfCountWithRetractions() {
        assertThat(
                        tables.explainSql(
                                "SELECT "
                                        + HINT
                                        + " MAX(n) FROM (SELECT COUNT(*) n FROM clicks UNION ALL SELECT COUNT(*) FROM sales)"))
                .contains("MAX_RETRACT(n)");
    }

    @Test
    void plansSharedViewOfStatementSetWithRetractions() {
        tables.executeSql(
                "CREATE VIEW counts AS SELECT "
                        + HINT
                        + " page, COUNT(*) n FROM clicks GROUP BY page");
        tables.executeSql(
                "CREATE TABLE a (page BIGINT, n BIGINT) WITH ('connector' = 'blackhole')");

        String plan =
                tables.createStatementSet()
                        .addInsertSql("INSERT INTO a SELECT * FROM counts ORDER BY n DESC LIMIT 3")
                        .addInsertSql(
                                "INSERT INTO a SELECT page, MAX(n) FROM counts GROUP BY page, MOD(n, 2)")
                        .addInsertSql(
                                "INSERT INTO a SELECT page, COUNT(*) FROM clicks GROUP BY page")
                        .explain();

        assertThat(
                        StringUtils.substringBetween(
                                plan, "== Optimized Execution Plan", "== State Retention"))
                .containsOnlyOnce("RetractOnExpiry")
                .contains("RetractStrategy", "COUNT(*)")
                .doesNotContain("UpdateFastStrategy");
    }

    @Test
    void appliesKeyedFormAndTableSettingToInputs() {
        tables.getConfig().set("scoped-ttl.table-ttl.visitors", "0");

        Report report =
                ScopedTtl.report(
                        tables.sqlQuery(
                                "SELECT "
                                        + HINT.replace(")", ", 'sales' = '2h')")
                                        + " c.id FROM clicks c JOIN visitors v ON c.visitor = v.id WHERE c.id IN (SELECT click FROM sales)"));

        assertThat(
                        report.jobs().get(0).getStatefulOperators().stream()
                                .flatMap(operator -> operator.getRetentions().stream())
                                .map(Object::toString)
                                .distinct())
                .containsExactlyInAnyOrder("1h RETRACT_ON_EXPIRY", "2h RETRACT_ON_EXPIRY", "never");
        assertThat(report.findings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void plansScopeThatSinksShare(String isBlockReuseEnabled) {
        String option = "table.optimizer.reuse-optimize-block-with-digest-enabled";
        tables.getConfig().set(option, isBlockReuseEnabled);
        tables.executeSql("CREATE TABLE o (a BIGINT, b BIGINT) WITH ('connector' = 'blackhole')");
        tables.createTemporaryView("w", tables.sqlQuery("SELECT " + HINT + " * FROM clicks"));

        String plan =
                tables.createStatementSet()
                        .addInsertSql(
                                "INSERT INTO o SELECT page, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY page ORDER BY ts DESC) rn FROM w) WHERE rn = 1")
                        .addInsertSql("INSERT INTO o SELECT 1, COUNT(DISTINCT UUID()) FROM w")
                        .explain();

        assertThat(plan)
                .containsPattern("RetractOnExpiry.*\\n.*Exchange.*\\n.*Calc.*UUID")
                .contains("sequence=");
        assertThat(tables.getConfig().getConfiguration().toMap())
                .containsEntry(option, isBlockReuseEnabled);
    }

    @Test
    void rejectsKeyedNameInsideInnerScope() {
        String query =
                "SELECT "
                        + HINT.replace(")", ", 'clicks' = '0')")
                        + " id FROM (SELECT %s id FROM clicks c) w";

        assertThat(tables.explainSql(query.formatted(""))).doesNotContain("RetractOnExpiry(");
        assertThatThrownBy(() -> tables.explainSql(query.formatted(HINT)))
                .hasMessageContaining("'clicks' is not an input of the scope");
    }

    @Test
    void storesDuplicatesForScalarSubquery() {
        assertThat(
                        tables.explainSql(
                                "SELECT " + HINT + " id, (SELECT click FROM sales) FROM clicks"))
                .contains("SINGLE_VALUE")
                .doesNotContain("mode=[DISTINCT]");
    }

    @Test
    void findsOuterRetentionThatMissesRetractions() {
        String query =
                "SELECT /*+ STATE_TTL('%s') */ n, COUNT(*) FROM (SELECT "
                        + HINT
                        + " page, COUNT(*) n FROM clicks GROUP BY page) GROUP BY n";

        assertThat(ScopedTtl.report(tables.sqlQuery(query.formatted("30min"))).findings())
                .extracting(Finding::getCode)
                .containsExactly("lost-retraction");
        assertThat(ScopedTtl.report(tables.sqlQuery(query.formatted("2h"))).findings()).isEmpty();
    }

    @Test
    void appliesMaximumToInputsOnly() {
        String query = "SELECT %s c.id FROM clicks c JOIN sales s ON c.id = s.click";
        Report report = ScopedTtl.report(tables.sqlQuery(query.formatted(HINT)));
        Report exempting =
                ScopedTtl.report(
                        tables.sqlQuery(query.formatted(HINT.replace(")", ", 's' = '0')"))));

        assertThat(report.withMaximum(Duration.ofHours(1)).findings()).isEmpty();
        assertThat(report.withMaximum(Duration.ofMinutes(59)).findings())
                .extracting(Finding::getCode)
                .containsOnly("over-maximum");
        assertThat(exempting.withMaximum(Duration.ofHours(1)).findings())
                .extracting(Finding::getCode)
                .containsOnly("over-maximum");
    }

    @Test
    void failsOnStockFlinkAsCompiledPlan() {
        String sink = "CREATE TABLE a (id BIGINT) WITH ('connector' = 'blackhole')";
        tables.executeSql(sink);
        String plan =
                tables.compilePlanSql("INSERT INTO a SELECT " + HINT + " id FROM clicks")
                        .asJsonString();
        TableEnvironment stock = TableEnvironments.createBaseline();
        stock.executeSql(sink);

        assertThatThrownBy(() -> stock.loadPlan(PlanReference.fromJsonString(plan)).explain())
                .hasStackTraceContaining("this plan needs scoped-ttl for RETRACT_ON_EXPIRY");
    }
}
