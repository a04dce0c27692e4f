// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Report;
import io.scopedttl.report.check.CheckRunner;
import io.scopedttl.report.check.IgnoredFindings;
import io.scopedttl.report.check.UnknownTableCheck;
import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptException;
import io.scopedttl.script.SecretRedactor;
import io.scopedttl.script.SetCommand;
import io.scopedttl.script.Statement;
import io.scopedttl.script.TableSession;
import io.scopedttl.spi.ScopedPlanner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.operations.CompileAndExecutePlanOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.command.ExecutePlanOperation;
import org.apache.flink.table.operations.ddl.CompilePlanOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;

/**
 * A session that plans the jobs of its statements without starting them. Each failure is recorded
 * as a finding.
 */
public final class OfflineSession extends TableSession {
    private static final String DIALECT_KEY = TableConfigOptions.TABLE_SQL_DIALECT.key();

    private final SecretRedactor secrets;
    private final DdlExecutor ddlExecutor;
    private final ViewSourceMapRegistry views = new ViewSourceMapRegistry();
    private final List<Job> jobs = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final SuppressionRegistry suppressions = new SuppressionRegistry();
    private final UpdateHorizonRegistry horizons = new UpdateHorizonRegistry();
    private final TableTtlTracker tableSettings = new TableTtlTracker();

    /**
     * Whether the script has selected a non-default SQL dialect. That dialect's parser is not
     * available, so Flink's default parser is used.
     */
    private boolean isNonDefaultDialect;

    private boolean hasDdlFailure;

    public OfflineSession(
            Map<String, String> flinkOptions, ClassLoader classLoader, SecretRedactor secrets) {
        super(
                createOfflineConfiguration(flinkOptions),
                classLoader,
                StreamExecutionEnvironment::new);
        this.secrets = secrets;
        ddlExecutor = new DdlExecutor(this::getTableEnvironment);
    }

    private static Configuration createOfflineConfiguration(Map<String, String> flinkOptions) {
        Configuration options = Configuration.fromMap(flinkOptions);
        // These options would write catalogs to a catalog store, and notify listeners of each
        // table.
        options.keySet().stream()
                .filter(key -> key.startsWith("table.catalog-") || key.equals(DIALECT_KEY))
                .forEach(options::removeKey);
        // Set the parallelism explicitly. Flink would default to the CPU core count, so operator
        // chaining would differ between machines.
        options.set(CoreOptions.DEFAULT_PARALLELISM, options.get(CoreOptions.DEFAULT_PARALLELISM));
        return options;
    }

    /**
     * Returns the report of all jobs that {@code scripts} would run. It lacks the findings of
     * {@link CheckRunner#addPlanFindings}, which also depend on the jobs of other sessions.
     */
    public Report createReport(List<Script> scripts) {
        SourcePosition enclosing =
                new SourcePosition(scripts.get(scripts.size() - 1).getText().getFile(), 0, 0, null);
        findings.addAll(TextChecks.checkInitialOptions(getSettings(), enclosing));
        tableSettings.addInitialOptions(getSettings(), enclosing);
        for (Script script : scripts) {
            script.getStatements().forEach(this::processStatement);
            script.getUnclosedTokenError().ifPresent(this::recordFailure);
            runRecordingFailure(this::requireClosedStatementSet);
        }
        removeMatchedSettings();
        findings.addAll(tableSettings.createFindings());
        ScopedPlanner.of(getTableEnvironment()).evictUserTypes();
        return new Report(jobs, findings, ddlExecutor.getStubs());
    }

    private void processStatement(Statement statement) {
        List<Statement> parts =
                statement.getSubstatements().isEmpty()
                        ? List.of(statement)
                        : statement.getSubstatements();
        parts.forEach(part ->
                runRecordingFailure(() -> UpdateHorizonRegistry.validateDeclarations(part)));
        if (StatementClassifier.isSkipped(statement)) {
            checkSyntax(statement, "");
            return;
        }
        for (Statement part : parts) {
            Set<Check> checks = SuppressionParser.parseChecks(part, findings::add);
            suppressions.recordChecks(part, checks);
            if (part != statement && part == parts.get(0)) {
                checkSyntax(part, " INSERT INTO t VALUES (1); END");
                beginStatementSet(part);
            } else if (!runRecordingFailure(() -> executeStatement(part))) {
                hasDdlFailure |= part.getFirstKeyword().equals("CREATE");
            }
            Set<Check> ignoredChecks = new IgnoredFindings(getSettings()).getChecks();
            if (!checks.contains(new UnknownTableCheck())
                    && !ignoredChecks.contains(new UnknownTableCheck())) {
                tableSettings.addStatement(part, getSettings());
            }
            TextChecks.checkStatement(part, getSettings()).stream()
                    .filter(finding ->
                            !checks.contains(finding.getCheck())
                                    && !ignoredChecks.contains(finding.getCheck()))
                    .forEach(findings::add);
        }
    }

    /**
     * Parses a statement that is not executed. Otherwise a missing semicolon would cause the next
     * statement to be skipped too.
     */
    private void checkSyntax(Statement statement, String suffix) {
        runRecordingFailure(
                statement, () -> parseWithoutValidation(statement.getPaddedSql() + suffix));
    }

    private void parseWithoutValidation(String sql) {
        try {
            // With a second statement appended, Flink parses both and then stops before validating.
            getTableEnvironment().getParser().parse(sql + "\n; SELECT 1");
        } catch (SqlParserException e) {
            if (!isNonDefaultDialect) {
                throw e;
            }
        } catch (IllegalArgumentException multipleStatements) {
            // Flink rejected only the presence of a second statement, so the syntax is valid.
        }
    }

    /**
     * Like {@link #runRecordingFailure(Runnable)}, and attributes any failure to {@code statement}.
     */
    private boolean runRecordingFailure(Statement statement, Runnable action) {
        return runRecordingFailure(() -> runInStatementContext(statement, action));
    }

    /**
     * Runs {@code action} and records a {@code ScriptException} as a finding. Returns true if the
     * action succeeded.
     */
    private boolean runRecordingFailure(Runnable action) {
        try {
            action.run();
            return true;
        } catch (ScriptException e) {
            recordFailure(e);
            return false;
        }
    }

    private void recordFailure(ScriptException failure) {
        String suggestion =
                FailureSuggestions.getSuggestion(failure, isNonDefaultDialect, hasDdlFailure);
        findings.add(ErrorFormatter.toFinding(failure, secrets, suggestion));
    }

    @Override
    protected void applySetting(SetCommand setting, Statement statement) {
        if (DIALECT_KEY.equals(setting.getKey())) {
            isNonDefaultDialect =
                    setting.getValue() != null && !"default".equalsIgnoreCase(setting.getValue());
        } else {
            TableTtlTracker.findSetting(setting).ifPresent(TableTtlSetting::parseRetention);
            super.applySetting(setting, statement);
            try {
                getTableEnvironment();
            } catch (IllegalArgumentException invalidValue) {
                // Reset the option, because its invalid value would fail every later statement.
                Optional.ofNullable(setting.getKey()).ifPresent(this::resetOption);
                throw invalidValue;
            }
        }
    }

    /**
     * Skips a DDL statement in a non-default dialect that Flink cannot parse. The object that it
     * defines stays unknown, like the tables of an unopened catalog.
     */
    @Override
    protected List<Operation> parseStatement(Statement statement) {
        // Flink converts a new view, and all views that it reads, only to derive its columns.
        boolean definesView = StatementClassifier.isViewDefinition(statement);
        ScopedPlanner.of(getTableEnvironment()).setBlockTracingEnabled(!definesView);
        try {
            return super.parseStatement(statement).stream()
                    .map(operation ->
                            ViewSourceMapRegistry.withViewAsText(
                                    operation, getTableEnvironment().getCatalogManager()))
                    .collect(toList());
        } catch (SqlParserException | ValidationException e) {
            if (isNonDefaultDialect && !StatementClassifier.hasQuery(statement)) {
                return List.of();
            }
            throw e;
        } finally {
            ScopedPlanner.of(getTableEnvironment()).setBlockTracingEnabled(true);
        }
    }

    @Override
    protected void showSettings(Map<String, String> settings) {}

    @Override
    protected void executeOperation(Operation operation, Statement statement) {
        if (operation instanceof ModifyOperation || operation instanceof QueryOperation) {
            Operation job = ddlExecutor.createTargetTable(operation);
            horizons.recordOperation(operation, statement);
            planJob(Map.of(statement, job), statement);
        } else if (operation instanceof CompilePlanOperation) {
            executeOperation(((CompilePlanOperation) operation).getOperation(), statement);
        } else if (operation instanceof CompileAndExecutePlanOperation) {
            executeOperation(
                    ((CompileAndExecutePlanOperation) operation).getOperation(), statement);
        } else if (operation instanceof ExecutePlanOperation) {
            throw new ValidationException(
                    "A compiled plan has no hints left to report on. Give the statements that it was compiled from.");
        } else {
            ddlExecutor.executeDdl(operation);
            postProcessDdl(operation, statement);
        }
    }

    /**
     * Plans the statement set. If that fails, the inserts that also fail individually are reported
     * and excluded.
     */
    @Override
    protected void executeOperation(
            Map<Statement, ModifyOperation> inserts, Statement statementSet) {
        Map<Statement, Operation> job = new LinkedHashMap<>();
        inserts.forEach((insert, operation) -> {
            Runnable addInsert = () -> job.put(insert, ddlExecutor.createTargetTable(operation));
            runRecordingFailure(insert, addInsert);
            horizons.recordOperation(operation, insert);
        });
        try {
            runInStatementContext(statementSet, () -> planJob(job, statementSet));
        } catch (ScriptException setFailure) {
            if (!job.entrySet().removeIf(insert -> !tryPlanInsert(insert, statementSet))) {
                throw setFailure;
            }
            planJob(job, statementSet);
        }
    }

    private boolean tryPlanInsert(Map.Entry<Statement, Operation> insert, Statement statementSet) {
        return runRecordingFailure(
                insert.getKey(), () -> createJobReport(List.of(insert.getValue()), statementSet));
    }

    private void postProcessDdl(Operation operation, Statement statement) {
        horizons.recordOperation(operation, statement);
        views.recordOperation(operation, statement, getTableEnvironment().getCatalogManager());
        if (operation instanceof CreateMaterializedTableOperation) {
            createRefreshOperation((CreateMaterializedTableOperation) operation, statement)
                    .ifPresentOrElse(
                            refresh -> executeOperation(refresh, statement),
                            () -> jobs.add(Job.createBatchJob(statement.getStartPosition())));
        }
    }

    private void planJob(Map<Statement, Operation> statements, Statement enclosing) {
        if (statements.isEmpty()) {
            return;
        }
        removeMatchedSettings();
        Report report = createJobReport(List.copyOf(statements.values()), enclosing);
        Job plannedJob = report.jobs().get(0);
        Job job =
                plannedJob
                        .withSuppressions(suppressions.getSuppressions(enclosing))
                        .withDataFlow(
                                plannedJob
                                        .getDataFlow()
                                        .withUpdateHorizons(horizons.getHorizons()));
        List<Finding> jobFindings = new ArrayList<>(report.findings());
        jobFindings.removeIf(CheckRunner::isPlanFinding);
        if (!job.isBatch()) {
            statements
                    .keySet()
                    .forEach(statement ->
                            jobFindings.addAll(TextChecks.checkUnusedHints(statement, job)));
        }
        jobs.add(job);
        jobFindings.stream().filter(finding -> !job.isSuppressed(finding)).forEach(findings::add);
    }

    private void removeMatchedSettings() {
        tableSettings.removeMatchedSettings(getTableEnvironment().getCatalogManager());
    }

    private Report createJobReport(List<Operation> job, Statement enclosing) {
        return ScopedPlanner.of(getTableEnvironment())
                .createReport(
                        job,
                        position -> views.toFilePosition(position, enclosing),
                        secrets::redactSecrets);
    }
}
