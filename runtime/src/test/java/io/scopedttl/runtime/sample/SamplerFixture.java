// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.InputChannelAccessor;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.HeapStateFixture;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.InputStateStats;
import io.scopedttl.usage.OperatorStateStats;
import org.apache.flink.types.RowKind;

/** A sampler under a retention of one minute, with a map state named {@link #STATE_NAME}. */
final class SamplerFixture {
    static final String STATE_NAME = "left-records";
    static final Retention TTL = Retention.parse("1min");

    final HeapStateFixture state;
    final ExpiringMapState<String, String> map;
    final Sampler sampler;

    SamplerFixture(Retention... retentions) throws Exception {
        state =
                new HeapStateFixture(
                        HeapStateFixture.createSettings(
                                OperatorKind.JOIN, KeepAlivePolicy.NEVER, retentions));
        map = state.createMapState(STATE_NAME);
        sampler =
                new Sampler(state.store, false, inputIndex -> InputChannelAccessor.SINGLE_CHANNEL);
    }

    void sendRow(long seconds, int inputIndex, RowKind kind, int key, int value) {
        state.now = seconds * 1000;
        state.setKey(key);
        sampler.onRow(inputIndex, HeapStateFixture.createRow(kind, value));
    }

    void sendRow(long seconds, RowKind kind, int key) {
        sendRow(seconds, 0, kind, key, 0);
    }

    /** Returns the statistics that the usage gauge publishes for {@code inputIndex}. */
    InputStateStats readStats(int inputIndex) {
        sampler.snapshotStatistics(true);
        assertThat(sampler.isRunning()).isTrue();
        return OperatorStateStats.fromJson((String) state.readMetric(OperatorStateStats.METRIC))
                .parts
                .get(inputIndex);
    }

    static int findCandidateIndex(String ttl) {
        return CandidateRetentions.VALUES.indexOf(Retention.parse(ttl));
    }
}
