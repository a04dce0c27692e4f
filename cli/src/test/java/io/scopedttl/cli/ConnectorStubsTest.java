// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptPlanner;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the plans and findings of scripts whose connectors and catalogs are stubs. */
class ConnectorStubsTest {
    private static final String CATALOGS =
            """
            CREATE CATALOG p WITH ('type' = 'paimon');
            CREATE CATALOG i WITH ('type' = 'iceberg');
            CREATE CATALOG f WITH ('type' = 'fluss');
            CREATE TABLE p.db.t (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING) PARTITIONED BY (dt);
            CREATE TABLE i.db.t (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING) PARTITIONED BY (dt);
            CREATE TABLE f.db.t (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING);
            CREATE TABLE events (id INT, v INT, pt AS PROCTIME()) WITH ('connector' = 'kafka', 'format' = 'json');
            """;

    @TempDir Path directory;

    @Test
    void plansBatchScripts() throws IOException {
        Report report =
                planScript(
                        """
                        SET 'execution.runtime-mode' = 'batch';
                        CREATE TABLE h (id INT, v INT, dt STRING) WITH ('connector' = 'hudi');
                        CREATE TABLE d (id INT, v INT, dt STRING) WITH ('connector' = 'doris');
                        CREATE TABLE u (id INT, v INT, dt STRING) WITH ('connector' = 'custom');
                        INSERT OVERWRITE p.db.t SELECT * FROM p.db.t UNION ALL SELECT * FROM i.db.t UNION ALL SELECT * FROM f.db.t
                          UNION ALL SELECT * FROM h UNION ALL SELECT * FROM d UNION ALL SELECT * FROM u;
                        SELECT id FROM events /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */;
                        ALTER TABLE p.db.t DROP PARTITION (dt = 'a');
                        SELECT id FROM events;
                        USE p.db;
                        SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2026-01-01 00:00:00';
                        """);
        assertThat(report.findings())
                .singleElement()
                .asString()
                .contains("unbounded table", "events");
        assertThat(report.jobs()).hasSize(3).allMatch(Job::isBatch);
    }

    @Test
    void resolvesSystemTables() throws IOException {
        Report report =
                planScript(
                        """
                        CREATE TABLE p.db.`t$tags` (declared INT);
                        SELECT id, v FROM f.db.`t$changelog` WHERE _change_type = 'insert'
                          UNION ALL SELECT `after`.id, `before`.v FROM f.db.`t$binlog`
                          UNION ALL SELECT id, v FROM p.db.`t$branch_b$audit_log` WHERE rowkind = '+I'
                          UNION ALL SELECT id[1], v[1] FROM p.db.`t$binlog`
                          UNION ALL SELECT id, v FROM p.db.`t$ro`
                          UNION ALL SELECT declared, 1 FROM p.db.`t$tags`
                          UNION ALL SELECT bucket, dv_ranges[1].f1 FROM p.db.`t$table_indexes`
                          UNION ALL SELECT 1, snapshot_id FROM f.db.`t$lake$snapshots`
                          UNION ALL SELECT 1, record_count FROM i.db.`t$all_data_files` x WHERE x.`partition`.dt = 'a'
                          UNION ALL SELECT e.data_file.content, e.readable_metrics.v.lower_bound FROM i.db.`t$entries` e;
                        SELECT * FROM p.db.`t$missing`;
                        """);
        assertThat(report.findings()).singleElement().asString().contains("t$missing", "not found");
        assertThat(report.jobs().getFirst().getOperators()).allMatch(Operator::isAppendOnly);
    }

    @Test
    void plansDeltaJoinOnlyOverIndexesWithoutDeletes() throws IOException {
        Report report =
                planScript(
                        """
                        USE CATALOG f;
                        CREATE TABLE l (a INT, b INT, v INT, PRIMARY KEY (a, b) NOT ENFORCED)
                          WITH ('bucket.key' = 'a', 'table.delete.behavior' = 'ignore');
                        CREATE TABLE r (a INT PRIMARY KEY NOT ENFORCED, v INT) WITH ('table.merge-engine' = 'first_row');
                        CREATE TABLE o (a INT, b INT, v INT, PRIMARY KEY (a, b) NOT ENFORCED);
                        INSERT INTO f.fluss.o SELECT l.a, l.b, r.v FROM l JOIN r ON l.a = r.a;
                        INSERT INTO o SELECT l.a, l.b, r.v FROM l JOIN r ON l.b = r.a;
                        INSERT INTO o SELECT l.a, l.b, t.v FROM l JOIN db.t ON l.a = t.id;
                        """);
        assertThat(report.failures()).isEmpty();
        assertThat(getOperatorNames(report.jobs().get(0))).contains("DeltaJoin");
        assertThat(report.jobs().get(0).getStatefulOperators()).isEmpty();
        assertThat(report.jobs().subList(1, 3))
                .allMatch(job -> getOperatorNames(job).contains("Join"));
    }

    @Test
    void derivesBoundednessFromCatalogTypeAndOptionHints() throws IOException {
        Report report =
                planScript(
                        """
                        SET 'table.exec.state.ttl' = '1h';
                        SELECT e.v FROM events e JOIN i.db.t ON e.v = t.v;
                        SELECT e.v FROM events e JOIN i.db.t /*+ OPTIONS('streaming' = 'true') */ ON e.v = t.v;
                        """);
        assertThat(report.findings())
                .extracting(Finding::getCode)
                .containsExactly("expiring-dimension");
    }

    @Test
    void normalizesKeyOnlyDeletesUnlessSinkAcceptsThem() throws IOException {
        Report report =
                planScript(
                        """
                        CREATE TABLE j (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING) WITH ('connector' = 'jdbc');
                        CREATE TABLE d (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING) WITH ('connector' = 'doris');
                        CREATE CATALOG q WITH ('type' = 'paimon', 'table-default.changelog-producer' = 'lookup');
                        CREATE TABLE q.db.t (id INT PRIMARY KEY NOT ENFORCED, v INT, dt STRING);
                        INSERT INTO j SELECT * FROM p.db.t;
                        INSERT INTO d SELECT * FROM p.db.t;
                        INSERT INTO j SELECT * FROM q.db.t;
                        """);
        assertThat(report.jobs())
                .map(job -> getOperatorNames(job).contains("ChangelogNormalize"))
                .containsExactly(true, false, false);
    }

    @Test
    void reportsSinkIndexes() throws IOException {
        Report report =
                planScript(
                        """
                        CREATE TABLE h (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'hudi', 'index.state.ttl' = '0.5');
                        INSERT INTO h SELECT id, v FROM f.db.t;
                        INSERT INTO p.db.t SELECT * FROM f.db.t;
                        """);
        assertThat(Report.fromJson(report.toJson()).toString())
                .contains(
                        "h has a key index that expires after 12h; only the table option index.state.ttl",
                        "p.db.t has a key index that never expires")
                .doesNotContain("No operator keeps idle state");
    }

    private Report planScript(String statements) throws IOException {
        return new ScriptPlanner()
                .reportWithFailures(
                        Files.writeString(directory.resolve("job.sql"), CATALOGS + statements));
    }

    private static List<String> getOperatorNames(Job job) {
        return job.getOperators().stream().map(Operator::getName).toList();
    }
}
