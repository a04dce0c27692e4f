// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.flink.ForwardingOutput;
import io.scopedttl.runtime.output.OutputRoute.KeepAliveMode;
import io.scopedttl.runtime.output.OutputRoute.TimestampMode;
import io.scopedttl.runtime.time.EventTimeFixture;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;

class RoutingOutputTest {
    private final RecordingOutput recorder = new RecordingOutput();
    private final RowData row = GenericRowData.of(7);

    @Test
    void sendsRowToEachRouteWithItsTimestamp() throws Exception {
        createOutput(true).collect(new StreamRecord<>(row, 1));

        assertThat(recorder.records)
                .containsExactly("sink +I 7", "window +I 7 @1", "main +I 7 @500");
    }

    @Test
    void repeatsRowOnlyForRepeatableKeepAlive() throws Exception {
        createOutput(true).emitKeepAlive(row, false);
        createOutput(true).emitKeepAlive(row, true);

        assertThat(recorder.records)
                .containsExactly(
                        "main refresh 7 @500", "sink -U 7", "sink +U 7", "main refresh 7 @500");
        assertThat(row.getRowKind()).isEqualTo(RowKind.INSERT);
    }

    @Test
    void omitsUpdateBeforeInUpsertStream() throws Exception {
        createOutput(false).emitKeepAlive(row, true);

        assertThat(recorder.records).containsExactly("sink +U 7", "main refresh 7 @500");
    }

    @Test
    void interceptsResultsAndDropsRetractions() throws Exception {
        RoutingOutput output = createOutput(true);
        List<RowData> results = new ArrayList<>();

        output.interceptRows(
                () -> {
                    output.collect(new StreamRecord<>(GenericRowData.ofKind(RowKind.DELETE, 6)));
                    output.collect(new StreamRecord<>(row));
                },
                results::add);

        assertThat(results).containsExactly(row);
        assertThat(recorder.records).isEmpty();
    }

    @Test
    void keepsInterceptorAfterInterceptingRows() throws Exception {
        RoutingOutput output = createOutput(true);
        List<RowData> results = new ArrayList<>();
        output.setInterceptor(results::add);

        output.interceptRows(() -> {}, result -> {});
        output.collect(new StreamRecord<>(row));

        assertThat(results).containsExactly(row);
        assertThat(recorder.records).isEmpty();
    }

    /** With object reuse, a chained map emits its result in the record that it has received. */
    @Test
    void notifiesListenerOfRowThatConsumerHasReplaced() {
        ForwardingOutput chainedMap =
                new ForwardingOutput(recorder) {
                    @Override
                    public void collect(StreamRecord<RowData> record) {
                        record.replace("mapped");
                    }
                };
        OutputRoute route = new OutputRoute(null, TimestampMode.UNCHANGED, KeepAliveMode.NONE);
        RoutingOutput output =
                new RoutingOutput(
                        chainedMap, new RoutingSettings(List.of(route), true, false), null);
        List<RowData> results = new ArrayList<>();
        output.addRowListener((result, isInsertion) -> results.add(result));

        output.collect(new StreamRecord<>(row));

        assertThat(results).containsExactly(row);
    }

    private RoutingOutput createOutput(boolean emitsUpdateBefore) throws Exception {
        EventTimeFixture fixture = new EventTimeFixture(1);
        fixture.beginRecord(0, 500);
        List<OutputRoute> routes =
                List.of(
                        new OutputRoute(
                                createTag("sink"),
                                TimestampMode.ERASED,
                                KeepAliveMode.REPEATED_ROW),
                        new OutputRoute(
                                createTag("window"), TimestampMode.UNCHANGED, KeepAliveMode.NONE),
                        new OutputRoute(
                                null, TimestampMode.EVENT_TIME, KeepAliveMode.REFRESH_RECORD));
        return new RoutingOutput(
                recorder, new RoutingSettings(routes, emitsUpdateBefore, false), fixture.eventTime);
    }

    private static OutputTag<RowData> createTag(String id) {
        return new OutputTag<>(id, InternalTypeInfo.ofFields(new IntType()));
    }
}
