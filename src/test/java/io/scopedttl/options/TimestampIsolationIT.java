// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.planner.factories.TableFactoryHarness;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Verifies that a sink that shares operators with an EVENT_TIME scope receives the same timestamps
 * as in the unhinted job.
 */
class TimestampIsolationIT {
    private static final String HINT = "/*+ STATE_TTL('1h', EVENT_TIME) */";
    private static final Queue<String> WRITTEN_RECORDS = new ConcurrentLinkedQueue<>();

    private record RunResult(List<String> writtenRecords, List<List<OperatorID>> chains) {}

    /**
     * Returns jobs as three SQL fragments: the view, the sink's query on it, and the hinted query.
     */
    static Stream<Arguments> createJobCases() {
        // The query reads all columns of the view, because otherwise Flink would not reuse the
        // view's operators.
        String sum = "k, SUM(n) FROM v GROUP BY k";
        return Stream.of(
                        List.of("k, n FROM dated WHERE n > 0", "* FROM v", "%s " + sum),
                        List.of(
                                "k, n FROM dated WHERE n > 1 UNION ALL SELECT k, n FROM dated WHERE n < 3",
                                "* FROM v",
                                "%s " + sum),
                        List.of(
                                "k, n FROM dated WHERE n > 0",
                                "k, MAX(n) FROM v GROUP BY k",
                                "%s " + sum),
                        List.of(
                                "k, n FROM dated WHERE n > 0",
                                "* FROM v UNION ALL SELECT * FROM v",
                                "%s " + sum),
                        List.of(
                                "k, n FROM dated WHERE n > 0",
                                "a.k, b.n FROM v a JOIN v b ON a.n = b.n",
                                "%s " + sum),
                        List.of(
                                "k, SUM(n) n FROM dated GROUP BY k",
                                "* FROM v",
                                "%s n, COUNT(*) FROM v GROUP BY n"))
                .flatMap(
                        job -> Stream.of(true, false).map(isSinkV2 -> Arguments.of(job, isSinkV2)));
    }

    @ParameterizedTest
    @MethodSource("createJobCases")
    void preservesRecordTimestampsOfUnhintedSink(List<String> job, boolean isSinkV2)
            throws Exception {
        RunResult baseline = runJob(job, "", isSinkV2);
        RunResult hinted = runJob(job, HINT, isSinkV2);

        assertThat(hinted.writtenRecords()).isNotEmpty().isEqualTo(baseline.writtenRecords());
        assertThat(hinted.chains()).isEqualTo(baseline.chains());
    }

    @Test
    void usesRowtimeColumnAsSinkTimestamp() throws Exception {
        List<String> job = List.of("* FROM dated", "* FROM v", "%s k, COUNT(*) FROM v GROUP BY k");

        assertThat(runJob(job, HINT, true)).isEqualTo(runJob(job, "", true));
    }

    private static RunResult runJob(List<String> job, String hint, boolean isSinkV2)
            throws Exception {
        WRITTEN_RECORDS.clear();
        Configuration config = Configuration.fromMap(Map.of("rest.bind-address", "127.0.0.1"));
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.createLocalEnvironment(1, config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        Schema sourceSchema =
                Schema.newBuilder()
                        .column("k", "BIGINT")
                        .column("n", "BIGINT")
                        .column("ts", "TIMESTAMP(3)")
                        .watermark("ts", "ts")
                        .build();
        tables.createTemporaryTable(
                "dated",
                TableFactoryHarness.newBuilder()
                        .schema(sourceSchema)
                        .source(new SequenceSource())
                        .build());
        tables.executeSql("CREATE VIEW v AS SELECT " + job.get(0));
        tables.executeSql(
                "CREATE TABLE counts (k BIGINT, n BIGINT) WITH ('connector' = 'blackhole')");
        Table sinkInput = tables.sqlQuery("SELECT " + job.get(1));
        tables.createTemporaryTable(
                "spy",
                TableFactoryHarness.newBuilder()
                        .schema(
                                Schema.newBuilder()
                                        .fromRowDataType(
                                                sinkInput.getResolvedSchema().toSourceRowDataType())
                                        .build())
                        .sink(new RecordingSink(isSinkV2))
                        .build());
        StreamStatementSet inserts = tables.createStatementSet();
        inserts.addInsertSql("INSERT INTO spy SELECT " + job.get(1));
        inserts.addInsertSql("INSERT INTO counts SELECT " + job.get(2).formatted(hint));
        inserts.attachAsDataStream();
        List<List<OperatorID>> chains = new ArrayList<>();
        env.getStreamGraph(false)
                .getJobGraph()
                .getVerticesSortedTopologicallyFromSources()
                .forEach(vertex ->
                        chains.add(
                                vertex.getOperatorIDs().stream()
                                        .map(OperatorIDPair::getGeneratedOperatorID)
                                        .toList()));
        env.execute();
        return new RunResult(WRITTEN_RECORDS.stream().sorted().toList(), chains);
    }

    private static final class SequenceSource extends TableFactoryHarness.ScanSourceBase {
        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(
                        ProviderContext provider, StreamExecutionEnvironment env) {
                    return env.fromSequence(1, 3)
                            .map(SequenceSource::createRow)
                            .returns(
                                    InternalTypeInfo.ofFields(
                                            new BigIntType(),
                                            new BigIntType(),
                                            new TimestampType(3)));
                }

                @Override
                public boolean isBounded() {
                    return false;
                }
            };
        }

        private static RowData createRow(long n) {
            return GenericRowData.of(1L, n, TimestampData.fromEpochMillis(1000 * n));
        }
    }

    private static final class RecordingSink extends TableFactoryHarness.SinkBase {
        private final boolean isSinkV2;

        RecordingSink(boolean isSinkV2) {
            this.isSinkV2 = isSinkV2;
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
            return isSinkV2
                    ? SinkV2Provider.of((Sink<RowData>) init -> new RecordingWriter())
                    : (DataStreamSinkProvider)
                            (provider, rows) ->
                                    rows.process(new RecordingFunction())
                                            .sinkTo(new DiscardingSink<>());
        }
    }

    private static final class RecordingWriter implements SinkWriter<RowData> {
        @Override
        public void write(RowData row, Context context) {
            WRITTEN_RECORDS.add(row.getLong(1) + " at " + context.timestamp());
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }

    private static final class RecordingFunction extends ProcessFunction<RowData, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(RowData row, Context context, Collector<Long> out) {
            WRITTEN_RECORDS.add(row.getLong(1) + " at " + context.timestamp());
        }
    }
}
