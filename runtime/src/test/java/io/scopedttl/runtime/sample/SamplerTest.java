// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.InputChannelAccessor;
import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.memory.SlotBudget;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.settings.JoinChangelog;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.settings.SamplingSettings;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.StateContext;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;

class SamplerTest {

    private final AtomicInteger backendCallCount = new AtomicInteger();

    @Test
    void stopsAtFirstFailureWithoutThrowing() {
        Sampler sampler = createFailingSampler(false);

        sampler.onRow(0, GenericRowData.of(1));
        sampler.onRow(0, GenericRowData.of(2));
        sampler.onKeyRemoved();
        sampler.snapshotStatistics(true);

        assertThat(sampler.isRunning()).isFalse();
        assertThat(backendCallCount).hasValue(1);
    }

    @Test
    void propagatesCancellation() {
        assertThatThrownBy(() -> createFailingSampler(true).onRow(0, GenericRowData.of(1)))
                .isInstanceOf(CancelTaskException.class);
    }

    @SuppressWarnings("unchecked")
    private Sampler createFailingSampler(boolean isCancelled) {
        Object backend =
                Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {KeyedStateBackend.class},
                        (proxy, method, arguments) -> {
                            backendCallCount.incrementAndGet();
                            throw new IllegalStateException("the backend fails");
                        });
        ExpirySettings settings =
                new ExpirySettings(
                        OperatorKind.GROUP_AGGREGATE,
                        List.of(Retention.parse("1h")),
                        KeepAlivePolicy.NEVER,
                        false,
                        Set.of(),
                        null,
                        new SamplingSettings(true, "", "", List.of()),
                        JoinChangelog.NO_RETRACTIONS);
        StateContext context =
                new StateContext(
                        (KeyedStateBackend<Object>) backend,
                        new ExpiryClock(() -> 0, null),
                        new ExpiryMetrics(new UnregisteredMetricsGroup(), "", 1, settings),
                        settings,
                        null,
                        new OperatorBudget(new SlotBudget(), 1 << 20),
                        () -> isCancelled);
        Sampler sampler =
                new Sampler(
                        new ExpiringStateStore(context, null),
                        false,
                        inputIndex -> InputChannelAccessor.SINGLE_CHANNEL);
        sampler.trackKeys(List.of(), List.of());
        return sampler;
    }
}
