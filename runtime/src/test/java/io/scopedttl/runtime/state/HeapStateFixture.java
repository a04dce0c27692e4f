// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.memory.SlotBudget;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.settings.JoinChangelog;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.settings.SamplingSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.UncompressedStreamCompressionDecorator;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackendBuilder;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueSetFactory;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.SupplierWithException;

/** A state store on Flink's heap backend, with a manual processing-time clock and no task. */
public final class HeapStateFixture implements StateExpiryPolicy {
    /** A retention whose epochs are 1024 ms long. */
    public static final Retention TTL = Retention.ofMillis(16_384);

    /** The time at which the entries of the first epoch expire under {@link #TTL}. */
    public static final long LIFETIME_MILLIS = 17_408;

    public final StateContext context;
    public final ExpiringStateStore store;
    public long now;
    public RefreshPolicy refreshPolicy = RefreshPolicy.NONE;
    private final Map<String, Metric> metricsByName = new HashMap<>();

    public HeapStateFixture() {
        this(createSettings(OperatorKind.GROUP_AGGREGATE, KeepAlivePolicy.NEVER, TTL));
    }

    public HeapStateFixture(ExpirySettings settings) {
        ExpiryMetrics metrics =
                new ExpiryMetrics(new RecordingMetricGroup(metricsByName), "operator", 1, settings);
        context =
                new StateContext(
                        createBackend(),
                        new ExpiryClock(() -> now, null),
                        metrics,
                        settings,
                        null,
                        new OperatorBudget(new SlotBudget(), 16 << 20),
                        () -> false);
        store = new ExpiringStateStore(context, this);
        setKey(1);
    }

    public static ExpirySettings createSettings(
            OperatorKind kind, KeepAlivePolicy keepAlive, Retention... retentions) {
        return new ExpirySettings(
                kind,
                List.of(retentions),
                keepAlive,
                false,
                Set.of(),
                null,
                new SamplingSettings(true, "a test", "", List.of()),
                JoinChangelog.NO_RETRACTIONS);
    }

    @SuppressWarnings("unchecked")
    private static KeyedStateBackend<Object> createBackend() {
        KeyGroupRange range = KeyGroupRange.of(0, 0);
        TypeSerializer<?> keySerializer = new BinaryRowDataSerializer(1);
        HeapKeyedStateBackendBuilder<Object> builder =
                new HeapKeyedStateBackendBuilder<>(
                        null,
                        (TypeSerializer<Object>) keySerializer,
                        HeapStateFixture.class.getClassLoader(),
                        1,
                        range,
                        new ExecutionConfig(),
                        TtlTimeProvider.DEFAULT,
                        LatencyTrackingStateConfig.disabled(),
                        SizeTrackingStateConfig.disabled(),
                        List.of(),
                        UncompressedStreamCompressionDecorator.INSTANCE,
                        LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED,
                        new HeapPriorityQueueSetFactory(range, 1, 1),
                        true,
                        new CloseableRegistry());
        return FunctionUtils.uncheckedSupplier(builder::build).get();
    }

    public static OperatorStateBackend createOperatorStateBackend() throws Exception {
        return new DefaultOperatorStateBackendBuilder(
                        HeapStateFixture.class.getClassLoader(),
                        new ExecutionConfig(),
                        true,
                        List.of(),
                        new CloseableRegistry())
                .build();
    }

    /** Returns a binary row of one INT column. */
    public static BinaryRowData createRow(RowKind kind, int value) {
        return new RowDataSerializer(new IntType()).toBinaryRow(GenericRowData.ofKind(kind, value));
    }

    public void setKey(int key) {
        context.backend.setCurrentKey(createRow(RowKind.INSERT, key));
    }

    public ExpiringValueState<String> createValueState(String name) throws Exception {
        return createState(new ValueStateDescriptor<>(name, StringSerializer.INSTANCE));
    }

    public ExpiringMapState<String, String> createMapState(String name) throws Exception {
        return createState(
                new MapStateDescriptor<>(
                        name, StringSerializer.INSTANCE, StringSerializer.INSTANCE));
    }

    public ExpiringListState<String> createListState(String name) throws Exception {
        return createState(new ListStateDescriptor<>(name, StringSerializer.INSTANCE));
    }

    @SuppressWarnings("unchecked")
    public <S extends State> S createState(StateDescriptor<?, ?> descriptor) throws Exception {
        SupplierWithException<Object, Exception> plainState =
                () ->
                        context.backend.getPartitionedState(
                                VoidNamespace.INSTANCE,
                                VoidNamespaceSerializer.INSTANCE,
                                descriptor);
        return (S) store.getOrCreateState(descriptor, plainState);
    }

    /** Returns the value of the gauge or counter {@code name}. */
    public Object readMetric(String name) {
        Metric metric = metricsByName.get(name);
        return metric instanceof Counter counter
                ? counter.getCount()
                : ((Gauge<?>) metric).getValue();
    }

    @Override
    public Retention getRetention(String state) {
        return context.settings.getRetentions().getFirst();
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return refreshPolicy;
    }

    @Override
    public State wrapForOperator(String name, State state) {
        return state;
    }

    private static final class RecordingMetricGroup extends UnregisteredMetricsGroup {
        private final Map<String, Metric> metricsByName;

        RecordingMetricGroup(Map<String, Metric> metricsByName) {
            this.metricsByName = metricsByName;
        }

        @Override
        public MetricGroup addGroup(String name) {
            return this;
        }

        @Override
        public <C extends Counter> C counter(String name, C counter) {
            metricsByName.put(name, counter);
            return counter;
        }

        @Override
        public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            metricsByName.put(name, gauge);
            return gauge;
        }
    }
}
