// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import io.scopedttl.ScopedTtl;
import io.scopedttl.runtime.Retention;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.InsertConflictStrategy;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.planner.factories.TestValuesTableFactory;
import org.apache.flink.table.test.program.FailingSqlTestStep;
import org.apache.flink.table.test.program.FailingTableApiTestStep;
import org.apache.flink.table.test.program.SourceTestStep;
import org.apache.flink.table.test.program.SqlTestStep;
import org.apache.flink.table.test.program.StatementSetTestStep;
import org.apache.flink.table.test.program.TableApiTestStep;
import org.apache.flink.table.test.program.TableTestProgram;
import org.apache.flink.table.test.program.TestStep;

/** One of Flink's own test programs, set up to be planned or run. */
record Program(String name, TableTestProgram definition) {
    private static final Map<SourceTestStep, String> DATA_IDS = new IdentityHashMap<>();

    static List<Program> loadPrograms() throws Exception {
        List<Program> programs = new ArrayList<>();
        for (String className :
                ClassFiles.readClassesFromJarOf(
                                TestValuesTableFactory.class, n -> n.endsWith("TestPrograms"))
                        .keySet()) {
            for (Field field : Class.forName(className).getDeclaredFields()) {
                if (field.getType() == TableTestProgram.class) {
                    programs.add(
                            new Program(
                                    ClassUtils.getShortClassName(className) + "." + field.getName(),
                                    (TableTestProgram) FieldUtils.readStaticField(field, true)));
                }
            }
        }
        return programs;
    }

    TableEnvironment createEnvironment(EnvironmentSettings settings) {
        TableEnvironment env = TableEnvironment.create(settings);
        env.getConfig().set("table.exec.sink.require-on-conflict", "false");
        definition.getSetupConfigOptionTestSteps().forEach(step -> step.apply(env));
        definition.getSetupFunctionTestSteps().forEach(step -> step.apply(env));
        definition
                .getSetupSourceTestSteps()
                .forEach(step -> step.apply(env, createSourceOptions(step)));
        definition
                .getSetupSinkTestSteps()
                .forEach(step ->
                        step.apply(
                                env, Map.of("connector", "values", "sink-insert-only", "false")));
        definition
                .getSetupModelTestSteps()
                .forEach(step -> step.apply(env, Map.of("provider", "values")));
        definition.getSetupTemporalFunctionTestSteps().forEach(step -> step.apply(env));
        definition.getSetupSqlTestSteps().forEach(step -> step.apply(env));
        return env;
    }

    private static Map<String, String> createSourceOptions(SourceTestStep step) {
        String dataId = DATA_IDS.computeIfAbsent(step, _ -> registerData(step));
        return Map.of("connector", "values", "runtime-source", "NewSource", "data-id", dataId);
    }

    /** Clears the sink results. Flink's method for that also clears the sources' data. */
    private static String registerData(SourceTestStep step) {
        return TestValuesTableFactory.registerData(
                Stream.concat(step.dataBeforeRestore.stream(), step.dataAfterRestore.stream())
                        .toList());
    }

    static void clearData() {
        TestValuesTableFactory.clearAllData();
        DATA_IDS.clear();
    }

    /**
     * Returns the program's inserts. If {@code retention} is not null, each has it as a hint on its
     * outermost block.
     */
    StatementSet createStatementSet(
            TableEnvironment env, Duration retention, Retention.Option... options)
            throws IllegalAccessException {
        StatementSet job = env.createStatementSet();
        for (TestStep step : getJobSteps()) {
            for (String unhintedSql : getSqlStatements(step)) {
                String sql = unhintedSql;
                if (retention != null) {
                    sql =
                            HintInserter.insertHint(
                                    env,
                                    sql,
                                    Retention.of(retention).withOptions(List.of(options)));
                }
                if (sql.strip().startsWith("SELECT")) {
                    job.add(
                            env.sqlQuery(sql)
                                    .insertInto(TableDescriptor.forConnector("blackhole").build()));
                } else {
                    job.addInsertSql(sql);
                }
            }
            Table table = createTable(step, env);
            if (table != null) {
                Table scopedTable =
                        retention == null
                                ? table
                                : ScopedTtl.withRetention(table, retention, options);
                String sinkName = (String) FieldUtils.readField(step, "sinkName", true);
                job.add(scopedTable.insertInto(sinkName, getConflictStrategy(step)));
            }
        }
        return job;
    }

    /**
     * Returns the steps to execute. If there is a Table API step, the SQL step is only the table's
     * expected SQL serialization, and is omitted.
     */
    private List<TestStep> getJobSteps() {
        List<TestStep> tableApiSteps =
                definition.runSteps.stream().filter(TableApiTestStep.class::isInstance).toList();
        return tableApiSteps.isEmpty() ? definition.runSteps : tableApiSteps;
    }

    private static List<String> getSqlStatements(TestStep step) {
        return switch (step.getKind()) {
            case SQL -> List.of(((SqlTestStep) step).sql);
            case FAILING_SQL -> List.of(((FailingSqlTestStep) step).sql);
            case STATEMENT_SET -> ((StatementSetTestStep) step).statements;
            default -> List.of();
        };
    }

    private static Table createTable(TestStep step, TableEnvironment env) {
        return switch (step.getKind()) {
            case TABLE_API -> ((TableApiTestStep) step).toTable(env);
            case FAILING_TABLE_API -> ((FailingTableApiTestStep) step).toTable(env);
            default -> null;
        };
    }

    private static InsertConflictStrategy getConflictStrategy(TestStep step)
            throws IllegalAccessException {
        return step instanceof TableApiTestStep
                ? (InsertConflictStrategy) FieldUtils.readField(step, "conflictStrategy", true)
                : null;
    }

    @Override
    public String toString() {
        return name;
    }
}
