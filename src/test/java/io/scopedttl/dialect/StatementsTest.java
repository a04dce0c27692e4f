// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static io.scopedttl.dialect.DialectEnvironments.AGGREGATE_QUERY;
import static io.scopedttl.dialect.DialectEnvironments.executeForText;
import static io.scopedttl.dialect.Position.extractRetentions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.ExplainOutput;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests INSERT hints, the forms of EXPLAIN, compiled plans, lexical variations and invalid hints.
 */
class StatementsTest {
    private static final String HINT = "/*+ STATE_TTL('1h') */";

    private final TableEnvironment env = DialectEnvironments.createHintedEnvironment();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "EXPLAIN INSERT INTO wide %s (v, k) %s",
                "EXPLAIN INSERT INTO timeless.`default`.wide %s PARTITION (part = 'a') (v, k) %s",
                "EXPLAIN INSERT INTO wide %s (v, k) %s UNION ALL VALUES (1, 2)",
                "EXPLAIN INSERT INTO out1 %s WITH t AS (%s) SELECT * FROM t",
                "EXPLAIN PLAN FOR INSERT INTO out1 %s (%s)",
                "EXPLAIN CHANGELOG_MODE, ESTIMATED_COST INSERT INTO out1 %s %s",
                "EXPLAIN JSON_EXECUTION_PLAN INSERT INTO out1 %s %s",
                "EXPLAIN PLAN_ADVICE INSERT INTO out1 %s %s",
                "EXPLAIN STATEMENT SET BEGIN INSERT INTO wide %s (v, k) %s; END",
                "EXPLAIN EXECUTE STATEMENT SET BEGIN INSERT INTO out1 %s %s; END"
            })
    void appliesInsertHintToSourceQuery(String statement) {
        assertThat(
                        extractRetentions(
                                executeForText(env, statement.formatted(HINT, AGGREGATE_QUERY))))
                .isEqualTo("1h");
    }

    @Test
    void appliesHintsPerInsertInStatementSet() {
        String explanation =
                env.createStatementSet()
                        .addInsertSql(
                                "INSERT INTO out1 "
                                        + HINT
                                        + " SELECT DISTINCT id, page FROM clicks")
                        .addInsertSql("INSERT INTO out2 " + AGGREGATE_QUERY)
                        .explain();

        assertThat(extractRetentions(explanation)).isEqualTo("1h 36h");
    }

    @Test
    void delegatesUnhintedReplaceTableToFlink() {
        String statement =
                "EXPLAIN REPLACE TABLE out1 WITH ('connector' = 'blackhole') AS " + AGGREGATE_QUERY;

        assertThat(executeForText(env, statement))
                .isEqualTo(
                        executeForText(DialectEnvironments.createBaselineEnvironment(), statement));
    }

    /** Calcite treats the two subqueries as equal, and converts only the second. */
    @Test
    void rejectsHintDroppedDuringConversion() {
        String key = "id + (SELECT /*+ STATE_TTL('%s') */ MAX(id) FROM visitors)";
        String query =
                "SELECT " + key.formatted("1h") + " FROM clicks GROUP BY " + key.formatted("2h");

        assertThatThrownBy(() -> env.explainSql(query))
                .isInstanceOf(ValidationException.class)
                .hasMessageContainingAll("line 1, column 25", "would drop it");
    }

    @Test
    void ignoresHintsInBatchInsertOverwrite() {
        TableEnvironment batch = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        batch.executeSql(
                "CREATE TABLE files (k INT) WITH ('connector' = 'filesystem', 'path' = 'files', 'format' = 'json')");
        String insert =
                "INSERT OVERWRITE files %1$s SELECT %1$s DISTINCT a FROM (VALUES 1 UNION VALUES 2) t (a) %1$s";

        assertThat(batch.explainSql(insert.formatted(HINT)))
                .isEqualTo(batch.explainSql(insert.formatted("")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COMPILE PLAN '%s' FOR %s",
                "COMPILE PLAN '%s' FOR STATEMENT SET BEGIN %s; END"
            })
    void preservesCompiledPlanRetentionsWithoutPlugin(String compile, @TempDir Path directory)
            throws Exception {
        Path file = directory.resolve("plan.json");
        String insert =
                """
                INSERT INTO out1 /*+ STATE_TTL('3h') */ SELECT s, COUNT(*) FROM (
                  SELECT /*+ STATE_TTL('2h') */ SUM(id) OVER (PARTITION BY page ORDER BY ts) s FROM (
                    SELECT /*+ STATE_TTL('1h') */ c.id, c.page, c.ts
                    FROM clicks c JOIN upserts FOR SYSTEM_TIME AS OF c.ts u ON c.page = u.id))
                GROUP BY s
                """;
        env.executeSql(compile.formatted(file, insert));

        Planner baseline =
                ((TableEnvironmentImpl) DialectEnvironments.createBaselineEnvironment())
                        .getPlanner();
        List<Transformation<?>> transformations =
                baseline.translatePlan(baseline.loadPlan(PlanReference.fromFile(file)))
                        .get(0)
                        .getTransitivePredecessors();

        assertThat(readOperatorField(transformations, "TemporalJoin", "minRetentionTime"))
                .isEqualTo(Duration.ofHours(1).toMillis());
        assertThat(readOperatorField(transformations, "OverAggregate", "minRetentionTime"))
                .isEqualTo(Duration.ofHours(2).toMillis());
        assertThat(
                        ((StateTtlConfig)
                                        readOperatorField(
                                                transformations, "GroupAggregate", "ttlConfig"))
                                .getTimeToLive())
                .hasHours(3);
    }

    private static Object readOperatorField(
            List<Transformation<?>> transformations, String name, String field) throws Exception {
        Transformation<?> transformation =
                transformations.stream()
                        .filter(t -> t.getName().startsWith(name))
                        .findFirst()
                        .orElseThrow();
        Object target =
                transformation instanceof OneInputTransformation<?, ?> oneInput
                        ? ((AbstractUdfStreamOperator<?, ?>) oneInput.getOperator())
                                .getUserFunction()
                        : ((TwoInputTransformation<?, ?, ?>) transformation).getOperator();
        return FieldUtils.readField(target, field, true);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT %s id, page FROM clicks ORDER BY page LIMIT 3",
                "SELECT %s id, page FROM clicks LIMIT 3",
                "SELECT %s page, COUNT(*) n FROM clicks GROUP BY page ORDER BY COUNT(*) LIMIT 3"
            })
    void appliesHintToEachDuplicatedLimitOfMaterializedTable(String query) {
        ExplainOutput baseline =
                new ExplainOutput(
                        EnclosingStatement.MATERIALIZED_TABLE.explainQuery(
                                DialectEnvironments.createBaselineEnvironment(),
                                query.formatted("")));
        ExplainOutput hinted =
                new ExplainOutput(
                        EnclosingStatement.MATERIALIZED_TABLE.explainQuery(
                                env, query.formatted(HINT)));

        assertThat(hinted.getRetentions()).isNotEmpty().allMatch(line -> line.endsWith("[1h]"));
        assertThat(hinted.getPlan()).isEqualTo(baseline.getPlan());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select\r\n/*+\r\nstate_ttl(\r\n'1H')\r\n*/\r\ndistinct id from clicks",
                "SELECT *\rFROM (SELECT DISTINCT id\rFROM clicks)\r/*+State_Ttl('1h')*/",
                "SELECT\t*\tFROM\t(SELECT DISTINCT id FROM clicks)\tt\t/*+ STATE_TTL('1h') */",
                "-- it's (\nSELECT /* ' */ -- `\n /*+ /* a */ STATE_TTL('1h') -- b\n */ DISTINCT id FROM clicks",
                "SELECT '😀)' `名(`, id, 'é' é FROM (SELECT DISTINCT id FROM clicks) 表 /*+ STATE_TTL('1h') */",
                "SELECT '😀)', `😀`.id FROM (SELECT DISTINCT id FROM clicks) `😀` /*+ STATE_TTL('1h') */",
                "SELECT U&'\\00e9', 'a\nb', '\\', id FROM (SELECT DISTINCT id FROM clicks) т /*+ STATE_TTL('1h') */",
                "SELECT '\\u0041', id FROM (SELECT DISTINCT id FROM clicks) t /*+ STATE_TTL('1h') */;"
            })
    void parsesHintRegardlessOfCaseWhitespaceAndUnicode(String query) {
        assertThat(extractRetentions(env.explainSql(query))).isEqualTo("1h");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT /*+ STATE_TLL('1h') */ id FROM clicks",
                "SELECT /*+ STATETTL('c' = '1h') */ id FROM clicks c",
                "SELECT /*+ STATE_TTL('1h'), RETENTION('1h') */ id FROM clicks",
                "SELECT /*+ STATE_TTL('1h'), BROADCAST */ id FROM clicks",
                "SELECT /*+ STATE_TTL('1h'), STATE_TTL('c' = 'soon') */ DISTINCT id FROM clicks c",
                "SELECT /*+ STATE_TTL('1h', 'c' = 'soon') */ DISTINCT id FROM clicks c",
                "SELECT /*+ STATE_TTL('1h', 'nobody' = '1h') */ DISTINCT id FROM clicks c",
                "SELECT /*+ STATE_TTL('1h') */ * FROM (SELECT /*+ STATE_TTL('c' = 'soon') */ DISTINCT id FROM clicks c)",
                "INSERT INTO out1 /*+ STATE_TTL('1h') */ SELECT /*+ STATE_TTL('c' = 'soon') */ DISTINCT id, id FROM clicks c",
                "SELECT id FROM clicks WHERE id IN (1, 2) /*+ STATE_TTL('1h') */",
                "SELECT * FROM UNNEST(ARRAY[1]) t /*+ STATE_TTL('1h') */",
                "CREATE TABLE t (a INT) /*+ STATE_TTL('1h') */ WITH ('connector' = 'datagen')",
                "CREATE VIEW v /*+ STATE_TTL('1h') */ AS SELECT 1",
                "ALTER TABLE clicks /*+ STATE_TTL('1h') */ RENAME TO taps",
                "DESCRIBE clicks /*+ STATE_TTL('1h') */",
                "SHOW TABLES /*+ STATE_TTL('1h') */"
            })
    void rejectsStatementWithInvalidHint(String statement) {
        String explained =
                statement.matches("(SELECT|INSERT).*") ? "EXPLAIN " + statement : statement;

        assertThatThrownBy(() -> env.executeSql(explained))
                .isInstanceOfAny(ValidationException.class, SqlParserException.class);
    }
}
