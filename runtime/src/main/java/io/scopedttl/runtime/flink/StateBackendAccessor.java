// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.release.FlinkCapability;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.heap.StateTable;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;

/** Accesses the private members of Flink's state backends. */
public final class StateBackendAccessor {
    private static final String CLOCK_FIELD = "ttlTimeProvider";
    private static final String LATENCY_CONFIG_FIELD = "latencyTrackingStateConfig";
    private static final String SIZE_CONFIG_FIELD = "sizeTrackingStateConfig";
    private static final String METRICS_PACKAGE_PREFIX = "org.apache.flink.runtime.state.metrics.";

    private StateBackendAccessor() {}

    /**
     * Returns the TTL clock of {@code owner}, which is a backend or the initializer that will
     * create one.
     */
    public static TtlTimeProvider getClock(Object owner) {
        return ReflectionAccess.readField(owner, CLOCK_FIELD);
    }

    public static void setClock(StreamTaskStateInitializer initializer, TtlTimeProvider clock) {
        ReflectionAccess.writeField(initializer, CLOCK_FIELD, clock);
    }

    /**
     * Intercepts the store's calls of {@code getPartitionedState}, whose third argument is the
     * state's descriptor.
     */
    public static void interceptStateCreation(
            KeyedStateStore store,
            KeyedStateBackend<Object> backend,
            Proxies.Interceptor interceptor) {
        ReflectionAccess.writeField(
                store,
                "keyedStateBackend",
                Proxies.createProxy(
                        KeyedStateBackend.class,
                        backend,
                        List.of("getPartitionedState"),
                        interceptor));
    }

    /**
     * Returns {@code state} wrapped with Flink's latency and size metrics, if the job enables them.
     */
    public static <S> S wrapWithMetrics(
            S state, StateDescriptor<?, ?> descriptor, KeyedStateBackend<Object> backend)
            throws ClassNotFoundException {
        Object latencyConfig = ReflectionAccess.readField(backend, LATENCY_CONFIG_FIELD);
        return FlinkCapability.STATE_SIZE_TRACKING.isAvailable()
                ? ReflectionAccess.invokeStaticMethod(
                        Class.forName(METRICS_PACKAGE_PREFIX + "MetricsTrackingStateFactory"),
                        "createStateAndWrapWithMetricsTrackingIfEnabled",
                        state,
                        backend,
                        descriptor,
                        latencyConfig,
                        ReflectionAccess.readField(backend, SIZE_CONFIG_FIELD))
                : ReflectionAccess.invokeStaticMethod(
                        Class.forName(METRICS_PACKAGE_PREFIX + "LatencyTrackingStateFactory"),
                        "createStateAndWrapWithLatencyTrackingIfEnabled",
                        state,
                        descriptor,
                        latencyConfig);
    }

    /**
     * Returns the keys that the state {@code stateName} of the heap backend has in {@code
     * keyGroup}.
     */
    public static List<Object> copyHeapKeys(
            KeyedStateBackend<Object> backend, String stateName, int keyGroup) {
        Map<String, StateTable<Object, ?, ?>> tables =
                ReflectionAccess.readField(backend, "registeredKVStates");
        List<Object> keys = new ArrayList<>();
        Objects.requireNonNull(tables.get(stateName), stateName)
                .getMapForKeyGroup(keyGroup)
                .forEach(entry -> keys.add(entry.getKey()));
        return keys;
    }

    /** Reads a restored broadcast state, and unregisters it so that later snapshots omit it. */
    public static <K, V> Map<K, V> readAndRemoveState(
            OperatorStateBackend backend, MapStateDescriptor<K, V> descriptor) throws Exception {
        Map<K, V> entries = new HashMap<>();
        if (backend.getRegisteredBroadcastStateNames().contains(descriptor.getName())) {
            backend.getBroadcastState(descriptor)
                    .entries()
                    .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
            unregisterState(
                    backend,
                    descriptor,
                    "registeredBroadcastStates",
                    "accessedBroadcastStatesByName");
        }
        return entries;
    }

    /** Reads a union list state, and unregisters it so that later snapshots omit it. */
    public static <T> List<T> readAndRemoveState(
            OperatorStateBackend backend, ListStateDescriptor<T> descriptor) throws Exception {
        List<T> elements = new ArrayList<>();
        if (backend.getRegisteredStateNames().contains(descriptor.getName())) {
            backend.getUnionListState(descriptor).get().forEach(elements::add);
            unregisterState(
                    backend, descriptor, "registeredOperatorStates", "accessedStatesByName");
        }
        return elements;
    }

    private static void unregisterState(
            OperatorStateBackend backend, StateDescriptor<?, ?> descriptor, String... mapFields) {
        for (String fieldName : mapFields) {
            ReflectionAccess.<Map<String, ?>>readField(backend, fieldName)
                    .remove(descriptor.getName());
        }
    }
}
