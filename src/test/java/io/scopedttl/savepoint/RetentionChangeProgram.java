// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;

/**
 * Restores one job with value, map and list states through never, a duration, never and a duration,
 * on the Flink version of the class path. It starts and ends on stock Flink.
 */
public final class RetentionChangeProgram {
    private static final List<String> RETENTIONS = List.of("0", "1h", "0", "2h", "2h");
    private static final int RUN_COUNT = RETENTIONS.size();

    /** In run n, the last column of each branch is n only if all earlier state is there. */
    private static final String QUERY =
            """
            SELECT %1$s 'distinct', CAST(COUNT(DISTINCT v) AS INT) FROM ev GROUP BY k
            UNION ALL
            SELECT %1$s 'list', CHAR_LENGTH(LISTAGG(k, '')) FROM ups GROUP BY id / 100
            UNION ALL
            SELECT %1$s 'join', e.v + d.v FROM ev e JOIN dim d ON e.k = d.k
            UNION ALL
            SELECT %1$s 'top', CAST(n AS INT) FROM (
              SELECT ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM ev) WHERE n <= 9
            UNION ALL
            SELECT %1$s 'over', CAST(COUNT(*) OVER (PARTITION BY k ORDER BY pt) AS INT) FROM ev
            UNION ALL
            SELECT %1$s 'materializer', v FROM last_rows
            """;

    private RetentionChangeProgram() {}

    /** The arguments are a directory for checkpoints, and values of {@code state.backend.type}. */
    public static void main(String[] args) {
        int exitCode = 0;
        try {
            for (String backend : Arrays.copyOfRange(args, 1, args.length)) {
                runAllRetentions(backend, Path.of(args[0]));
                System.out.println("done: " + backend);
            }
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace();
            exitCode = 1;
        }
        // The cluster's threads would prevent the JVM from exiting.
        System.exit(exitCode);
    }

    /** Restores from checkpoints, because ForSt takes no canonical savepoint. */
    static void runAllRetentions(String backend, Path directory) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.withRetainedCheckpoints(directory)
                    .setOption("state.backend.type", backend)
                    .setOption("table.exec.sink.upsert-materialize", "FORCE")
                    .setOption("table.exec.sink.require-on-conflict", "false");
            for (int run = 1; run <= RUN_COUNT; run++) {
                String retention = RETENTIONS.get(run - 1);
                boolean isHinted = run > 1 && run < RUN_COUNT;
                String hint = isHinted ? "/*+ STATE_TTL('" + retention + "') */" : "";
                job.withPlugin(isHinted)
                        .setOption(TableEnvironments.JOB_TTL, retention)
                        .startQuery(tables -> createQuery(tables, hint));
                sendRows(job, run);
                for (String branch :
                        List.of("distinct", "list", "join", "top", "over", "materializer")) {
                    assertThat(job.collectTable()).contains(branch + ", " + run);
                }
                job.stopWithCheckpoint();
            }
        }
    }

    private static Table createQuery(StreamTableEnvironment tables, String hint) {
        Schema schema = Schema.newBuilder().primaryKey("k").build();
        Table rows = tables.sqlQuery("SELECT " + hint + " COALESCE(k, '') k, v FROM cdc");
        tables.createTemporaryView(
                "last_rows",
                tables.fromChangelogStream(
                        tables.toChangelogStream(rows, schema, ChangelogMode.upsert()),
                        schema,
                        ChangelogMode.upsert()));
        return tables.sqlQuery(QUERY.formatted(hint));
    }

    /** The materializer shows its last row, so each deletion uncovers a row of the first run. */
    private static void sendRows(ClockedJob job, int run) {
        job.insertRow("ev", run, "a", run).insertRow("ups", run, "a", run);
        if (run > 1) {
            job.sendRow(RowKind.DELETE, "cdc", run - 1, "a", run - 1);
            return;
        }
        job.insertRow("dim", 0, "a", 0);
        for (int value = RUN_COUNT; value > 0; value--) {
            job.insertRow("cdc", value, "a", value);
        }
    }
}
