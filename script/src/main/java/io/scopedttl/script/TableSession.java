// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static org.apache.flink.configuration.ExecutionOptions.RUNTIME_MODE;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.script.flink.TableApiAccessor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.operations.BeginStatementSetOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * Executes a script's statements in a {@code TableEnvironment}, including those that Flink
 * implements only in the SQL Gateway, which is not in a distribution's lib/.
 */
public abstract class TableSession {
    private final Configuration defaultOptions;
    private final BiFunction<Configuration, ClassLoader, StreamExecutionEnvironment>
            environmentFactory;
    private TableEnvironmentImpl tableEnvironment;
    private boolean streaming;

    /**
     * Whether the table environment must be replaced before its next use. The first one lacks the
     * jars that the script adds, and after a RESET each still holds the options of earlier jobs.
     */
    private boolean isEnvironmentStale = true;

    /** The statements of the open statement set, starting with its opening statement. */
    private final List<Statement> openStatementSet = new ArrayList<>();

    private final Map<Statement, ModifyOperation> inserts = new LinkedHashMap<>();

    protected TableSession(
            Configuration options,
            ClassLoader classLoader,
            BiFunction<Configuration, ClassLoader, StreamExecutionEnvironment> environmentFactory) {
        this.environmentFactory = environmentFactory;
        StreamExecutionEnvironment initial =
                environmentFactory.apply(new Configuration(options), classLoader);
        Configuration rootConfiguration =
                new Configuration((Configuration) initial.getConfiguration());
        defaultOptions = new Configuration(options);
        EnvironmentSettings settings =
                EnvironmentSettings.newInstance()
                        .withConfiguration(
                                new Configuration(options)
                                        .set(RUNTIME_MODE, rootConfiguration.get(RUNTIME_MODE)))
                        .withClassLoader(classLoader)
                        .build();
        streaming = settings.isStreamingMode();
        tableEnvironment = (TableEnvironmentImpl) StreamTableEnvironment.create(initial, settings);
        tableEnvironment.getConfig().setRootConfiguration(rootConfiguration);
    }

    /** Executes {@code operation}, which is neither a SET or RESET nor part of a statement set. */
    protected abstract void executeOperation(Operation operation, Statement statement);

    /** Executes the {@code inserts} of a statement set. There is at least one. */
    protected abstract void executeOperation(
            Map<Statement, ModifyOperation> inserts, Statement set);

    /** Displays {@code settings}. Called for a SET without a key. */
    protected abstract void showSettings(Map<String, String> settings);

    protected final TableEnvironmentImpl getTableEnvironment() {
        boolean isStreamingRequested =
                tableEnvironment.getConfig().get(RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
        if (isEnvironmentStale || isStreamingRequested != streaming) {
            tableEnvironment =
                    TableApiAccessor.recreateEnvironment(
                            tableEnvironment,
                            environmentFactory.apply(
                                    new Configuration(defaultOptions),
                                    TableApiAccessor.getUserClassLoader(tableEnvironment)),
                            isStreamingRequested);
            streaming = isStreamingRequested;
            isEnvironmentStale = false;
        }
        return tableEnvironment;
    }

    protected final Configuration getSettings() {
        return tableEnvironment.getConfig().getConfiguration();
    }

    /**
     * Adds a jar without creating a new planner, because a planner works only on the thread that
     * created it.
     */
    protected final void addJar(Path jar) {
        tableEnvironment.executeInternal(new AddJarOperation(jar.toAbsolutePath().toString()));
    }

    protected final boolean isStreaming() {
        return streaming;
    }

    /** Executes {@code statement}, and throws a {@link ScriptException} if it fails. */
    public void executeStatement(Statement statement) {
        statement.requireDefinedVariables();
        runInStatementContext(
                statement,
                () -> {
                    Optional<SetCommand> setting = SetCommand.parse(statement);
                    if (!openStatementSet.isEmpty()) {
                        continueStatementSet(statement);
                    } else if (setting.isPresent()) {
                        applySetting(setting.get(), statement);
                    } else {
                        for (Operation operation : parseStatement(statement)) {
                            if (operation instanceof BeginStatementSetOperation) {
                                beginStatementSet(statement);
                            } else {
                                executeOperation(operation, statement);
                            }
                        }
                    }
                });
    }

    /** Fails if a statement set is still open. Called at the end of a script. */
    public final void requireClosedStatementSet() {
        if (!openStatementSet.isEmpty()) {
            SourcePosition head = openStatementSet.get(0).getStartPosition();
            openStatementSet.clear();
            inserts.clear();
            throw new ScriptException(head, "This statement set never ran. Close it with END;");
        }
    }

    protected final void runInStatementContext(Statement statement, Runnable action) {
        try (TemporaryClassLoaderContext ignored =
                TemporaryClassLoaderContext.of(
                        TableApiAccessor.getUserClassLoader(tableEnvironment))) {
            action.run();
        } catch (ScriptException e) {
            throw e;
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            // Scala throws checked exceptions without declaring them. The errors come from a jar
            // that lacks a dependency, and from Calcite.
            throw new ScriptException(statement, e);
        }
    }

    protected List<Operation> parseStatement(Statement statement) {
        return getTableEnvironment().getParser().parse(statement.getPaddedSql());
    }

    protected void applySetting(SetCommand setting, Statement statement) {
        String key = setting.getKey();
        String value = setting.getValue();
        if (key != null && value != null) {
            getSettings().setString(key, value);
        } else if (statement.getFirstKeyword().equals("SET")) {
            showSettings(getSettings().toMap());
        } else {
            (key == null ? Set.copyOf(getSettings().keySet()) : Set.of(key))
                    .forEach(this::resetOption);
        }
    }

    protected final void resetOption(String key) {
        getSettings().removeKey(key);
        Optional.ofNullable(defaultOptions.toMap().get(key))
                .ifPresent(initial -> getSettings().setString(key, initial));
        isEnvironmentStale = true;
    }

    protected final void beginStatementSet(Statement head) {
        openStatementSet.add(head);
    }

    private void continueStatementSet(Statement statement) {
        openStatementSet.add(statement);
        if (statement.getFirstKeyword().equals("END") && statement.getTokens().size() == 1) {
            Statement statementSet = Statement.createStatementSet(openStatementSet);
            Map<Statement, ModifyOperation> allInserts = new LinkedHashMap<>(inserts);
            openStatementSet.clear();
            inserts.clear();
            if (!allInserts.isEmpty()) {
                runInStatementContext(
                        statementSet, () -> executeOperation(allInserts, statementSet));
            }
            return;
        }
        for (Operation operation : parseStatement(statement)) {
            if (!(operation instanceof ModifyOperation)) {
                throw new ValidationException(
                        "A statement set holds only inserts. Close it with END;");
            }
            inserts.put(statement, (ModifyOperation) operation);
        }
    }

    /**
     * Returns the insert that refreshes the materialized table, which must already exist. Returns
     * empty if the table's refresh mode is FULL, which uses batch jobs.
     */
    protected final Optional<Operation> createRefreshOperation(
            CreateMaterializedTableOperation createOperation, Statement statement) {
        if (getMaterializedTable(createOperation).getRefreshMode()
                == CatalogMaterializedTable.RefreshMode.FULL) {
            return Optional.empty();
        }
        Operation query =
                getTableEnvironment().getParser().parse(statement.getPaddedQuery()).get(0);
        return Optional.of(
                new SinkModifyOperation(
                        getTableEnvironment()
                                .getCatalogManager()
                                .getTableOrError(createOperation.getTableIdentifier())
                                .toCatalogTable(),
                        (QueryOperation) query));
    }

    /**
     * Reads the table from the catalog, because the return type of the operation's getter differs
     * between Flink versions.
     */
    protected final CatalogMaterializedTable getMaterializedTable(
            CreateMaterializedTableOperation createOperation) {
        return (CatalogMaterializedTable)
                getTableEnvironment()
                        .getCatalogManager()
                        .getTableOrError(createOperation.getTableIdentifier())
                        .getResolvedTable();
    }
}
