// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import io.scopedttl.ScopedTtl;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Prints the predicted restore compatibility and the actual restore result for each retention
 * change.
 */
public final class RestoreProgram {
    private static final String INSERT =
            "INSERT INTO counts SELECT %s k, COUNT(*) FROM ticks GROUP BY k";

    /**
     * Each list has the hint arguments of successive job versions. An empty string means no hint.
     */
    private static final List<List<String>> HINT_SEQUENCES =
            List.of(
                    List.of("'1h'", "'2h'", "'0'"),
                    List.of("'0'", "'1h'"),
                    List.of("'3h'", "'3h', EVENT_TIME", "'4h'", ""),
                    List.of("'1h', EVENT_TIME", ""));

    private RestoreProgram() {}

    /** The arguments are the Flink version, the state backend, and the savepoint directory. */
    public static void main(String[] args) throws Exception {
        Target target =
                Target.of(args[0], Target.Backend.valueOf(args[1].toUpperCase(Locale.ROOT)));
        String savepointDirectory = Path.of(args[2]).toUri().toString();
        for (List<String> hints : HINT_SEQUENCES) {
            Configuration options =
                    Configuration.fromMap(
                            Map.of("state.backend.type", args[1], "parallelism.default", "1"));
            Report previousReport = null;
            for (String hint : hints) {
                StatementSet job = createJob(options, hint);
                Report report = ScopedTtl.report(job);
                Optional<String> savepoint = runUntilSavepoint(job, savepointDirectory);
                if (previousReport != null) {
                    System.out.printf(
                            "%s to %s: said %s, restored %s%n",
                            hints.get(0),
                            hint,
                            ReportDiff.compareReports(previousReport, report, target)
                                    .getCompatibilities()
                                    .get(0)
                                    .getCompatibility(),
                            savepoint.isPresent());
                }
                previousReport = report;
                savepoint.ifPresent(
                        path -> options.setString("execution.state-recovery.path", path));
            }
        }
    }

    private static StatementSet createJob(Configuration options, String hint) {
        TableEnvironment tables = TableEnvironment.create(options.clone());
        tables.getConfig().set("table.exec.state.ttl", "1h");
        tables.executeSql(
                "CREATE TABLE ticks (k INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen', 'rows-per-second' = '100')");
        tables.executeSql("CREATE TABLE counts (k INT, n BIGINT) WITH ('connector' = 'blackhole')");
        return tables.createStatementSet()
                .addInsertSql(
                        INSERT.formatted(hint.isEmpty() ? "" : "/*+ STATE_TTL(" + hint + ") */"));
    }

    /**
     * Runs {@code job} and stops it with a savepoint. Returns the savepoint path, or empty if the
     * job fails.
     */
    private static Optional<String> runUntilSavepoint(StatementSet job, String savepointDirectory)
            throws Exception {
        JobClient client = job.execute().getJobClient().orElseThrow();
        CompletableFuture<?> jobResult = client.getJobExecutionResult();
        while (!jobResult.isDone()) {
            Thread.sleep(300);
            try {
                CompletableFuture<String> savepoint =
                        client.stopWithSavepoint(
                                false, savepointDirectory, SavepointFormatType.NATIVE);
                // The cluster of a failed job can shut down without answering the request.
                CompletableFuture.anyOf(savepoint, jobResult).get();
                return Optional.of(savepoint.get());
            } catch (ExecutionException | IllegalStateException e) {
                // The job is not running yet, or has failed, which ends the loop.
            }
        }
        return Optional.empty();
    }
}
