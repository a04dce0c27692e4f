// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static java.util.stream.Collectors.toList;
import static org.apache.flink.configuration.CheckpointingOptions.CHECKPOINTING_INTERVAL;

import io.scopedttl.release.SupportedFlinkVersions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;

/** A session that executes its statements and submits their jobs. */
public class ExecutingSession extends TableSession {
    private final ResultPrinter resultPrinter;

    public ExecutingSession(
            Configuration options,
            BiFunction<Configuration, ClassLoader, StreamExecutionEnvironment> environmentFactory,
            ResultPrinter resultPrinter) {
        super(options, Thread.currentThread().getContextClassLoader(), environmentFactory);
        this.resultPrinter = resultPrinter;
    }

    @Override
    protected void executeOperation(Operation operation, Statement statement) {
        // The script runner also runs SQL without hints on older Flink versions, which lack this
        // class.
        if (SupportedFlinkVersions.isCurrentVersionSupported()
                && operation instanceof CreateMaterializedTableOperation) {
            createMaterializedTable((CreateMaterializedTableOperation) operation, statement);
            return;
        }
        TableResultInternal result = getTableEnvironment().executeInternal(operation);
        if (operation instanceof QueryOperation) {
            resultPrinter.printRows(
                    result,
                    isStreaming(),
                    getTableEnvironment()
                            .getConfig()
                            .get(TableConfigOptions.DISPLAY_MAX_COLUMN_WIDTH));
        } else if (result.getResultKind() != ResultKind.SUCCESS
                && result.getJobClient().isEmpty()) {
            resultPrinter.printResult(result);
        }
    }

    @Override
    protected void executeOperation(
            Map<Statement, ModifyOperation> inserts, Statement statementSet) {
        executeOperation(new StatementSetOperation(List.copyOf(inserts.values())), statementSet);
    }

    @Override
    protected void showSettings(Map<String, String> settings) {
        resultPrinter.printResult(
                List.of("key", "value"),
                new TreeMap<>(settings)
                        .entrySet().stream()
                                .map(option -> List.of(option.getKey(), option.getValue()))
                                .collect(toList()));
    }

    /**
     * Creates a materialized table and starts its refresh job. That job commits at each checkpoint,
     * so the freshness becomes the checkpoint interval unless one is set.
     */
    private void createMaterializedTable(
            CreateMaterializedTableOperation createOperation, Statement statement) {
        getTableEnvironment().executeInternal(createOperation);
        Operation refresh =
                createRefreshOperation(createOperation, statement)
                        .orElseThrow(() ->
                                new ValidationException(
                                        "A materialized table with a FULL refresh needs the scheduler of Flink's SQL Gateway."));
        boolean hasInterval =
                getTableEnvironment().getConfig().getOptional(CHECKPOINTING_INTERVAL).isPresent();
        if (!hasInterval) {
            getSettings()
                    .set(
                            CHECKPOINTING_INTERVAL,
                            getMaterializedTable(createOperation).getFreshness());
        }
        executeOperation(refresh, statement);
        if (!hasInterval) {
            resetOption(CHECKPOINTING_INTERVAL.key());
        }
    }
}
