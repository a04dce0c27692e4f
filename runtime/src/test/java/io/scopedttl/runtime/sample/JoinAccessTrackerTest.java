// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.join.stream.StreamingJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.utils.JoinInputSideSpec;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class JoinAccessTrackerTest {
    private static final InternalTypeInfo<RowData> ROW_TYPE =
            InternalTypeInfo.ofFields(new IntType());
    private static final JoinInputSideSpec NO_KEY = JoinInputSideSpec.withoutUniqueKey();
    private static final JoinInputSideSpec ONE_ROW =
            JoinInputSideSpec.withUniqueKeyContainedByJoinKey(ROW_TYPE, row -> row);

    @Test
    void countsReadOfExpiredRowForItsOwnInput() throws Exception {
        SamplerFixture fixture = createFixture(SamplerFixture.TTL, NO_KEY);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 7);
        fixture.sendRow(50, 1, RowKind.INSERT, 1, 8);
        fixture.sendRow(100, 1, RowKind.INSERT, 1, 9);

        assertThat(fixture.readStats(0).returns).isEqualTo(2);
        assertThat(fixture.readStats(0).returnedAfterExpiry).isEqualTo(1);
        assertThat(fixture.readStats(0).entries).isZero();
        assertThat(fixture.readStats(1).returns).isZero();
        assertThat(fixture.readStats(1).entries).isEqualTo(2);
    }

    @Test
    void keepsRowLiveWhileReadsRefreshIt() throws Exception {
        SamplerFixture fixture =
                createFixture(
                        SamplerFixture.TTL.withOptions(Set.of(Retention.Option.REFRESH_ON_READ)),
                        ONE_ROW);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 7);
        fixture.sendRow(50, 1, RowKind.INSERT, 1, 8);
        fixture.sendRow(100, 1, RowKind.INSERT, 1, 9);

        assertThat(fixture.readStats(0).returnedAfterExpiry).isZero();
        assertThat(fixture.readStats(0).entries).isEqualTo(1);
        assertThat(fixture.readStats(0).missed[SamplerFixture.findCandidateIndex("30s")])
                .isEqualTo(2);
    }

    @Test
    void countsRetractionsOfExpiredAndUnknownRowsAsLost() throws Exception {
        SamplerFixture fixture = createFixture(SamplerFixture.TTL, NO_KEY);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 7);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 7);
        fixture.sendRow(10, 0, RowKind.DELETE, 1, 7);
        assertThat(fixture.readStats(0).lostRetractions).isZero();

        fixture.sendRow(100, 0, RowKind.DELETE, 1, 7);
        fixture.sendRow(100, 0, RowKind.DELETE, 1, 8);
        assertThat(fixture.readStats(0).lostRetractions).isEqualTo(2);
    }

    private static SamplerFixture createFixture(Retention retention, JoinInputSideSpec leftSpec)
            throws Exception {
        SamplerFixture fixture = new SamplerFixture(retention, retention);
        Object join =
                new StreamingJoinOperator(
                        ROW_TYPE,
                        ROW_TYPE,
                        null,
                        leftSpec,
                        NO_KEY,
                        false,
                        false,
                        new boolean[] {true},
                        0,
                        0);
        fixture.sampler.trackJoin(
                JoinOperatorAccessor.getInputSides(join),
                JoinOperatorAccessor.createMatchableKeyPredicate(join),
                inputIndex -> 0);
        return fixture;
    }
}
