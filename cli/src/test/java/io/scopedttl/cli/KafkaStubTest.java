// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptPlanner;
import io.scopedttl.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that the connector stubs produce the same plans as the real Kafka connector. */
class KafkaStubTest {
    private static final String SCRIPT =
            """
            CREATE TABLE ev (id BIGINT, k STRING, v INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
              part INT METADATA FROM 'partition' VIRTUAL, pt AS PROCTIME(), WATERMARK FOR ts AS ts)
              WITH ('connector' = 'kafka', 'format' = 'json', KAFKA);
            CREATE TABLE cdc (id BIGINT PRIMARY KEY NOT ENFORCED, k STRING, v INT)
              WITH ('connector' = 'kafka', 'value.format' = 'debezium-json', KAFKA);
            CREATE TABLE ups (k STRING PRIMARY KEY NOT ENFORCED, v INT, w INT, ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts)
              WITH ('connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json', KAFKA);
            CREATE TABLE log (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'canal-json', KAFKA);
            INSERT INTO log SELECT /*+ STATE_TTL('1h') */ k, SUM(part) FROM ev GROUP BY k;
            INSERT INTO log SELECT k, v FROM ups;
            INSERT INTO ups SELECT * FROM ups;
            INSERT INTO ups SELECT * FROM ups WHERE v > 0;
            INSERT INTO ups (k, v) SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;
            INSERT INTO ups (k, v) SELECT k, MAX(v) FROM cdc GROUP BY k;
            INSERT INTO log SELECT e.k, u.v FROM ev e JOIN ups FOR SYSTEM_TIME AS OF e.ts u ON e.k = u.k;
            INSERT INTO log SELECT /*+ STATE_TTL('2h') */ e.k, u.v + c.v FROM ev e LEFT JOIN ups u ON e.k = u.k JOIN cdc c ON e.id = c.id;
            INSERT INTO log SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) n FROM ev) WHERE n = 1;
            BEGIN STATEMENT SET;
            INSERT INTO log SELECT k, v FROM ups;
            INSERT INTO log SELECT k, w FROM ups;
            END;
            SET 'table.exec.source.cdc-events-duplicate' = 'true';
            INSERT INTO log SELECT k, v FROM cdc;
            """
                    .replace(
                            "KAFKA",
                            "'topic' = 't', 'properties.group.id' = 'g', 'properties.bootstrap.servers' = 'unused:1'");

    @Test
    void plansSameStatefulOperatorsAsRealConnector(@TempDir Path directory) throws IOException {
        Path script = Files.writeString(directory.resolve("job.sql"), SCRIPT);
        Report realReport =
                new ScriptPlanner().jar(Path.of("target/dependency/kafka.jar")).report(script);
        Report stubReport = new ScriptPlanner().report(script);
        assertThat(realReport.getStubbedTables()).isEmpty();
        assertThat(stubReport.getStubbedTables()).hasSize(4);
        assertThat(new Report(stubReport.jobs(), stubReport.findings(), List.of()).toString())
                .isEqualTo(realReport.toString())
                .contains("ChangelogNormalize", "SinkMaterializer", "TemporalJoin", "Deduplicate");
    }
}
