// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import io.scopedttl.runtime.time.BackendClock;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.tasks.OperatorChain;
import org.apache.flink.streaming.runtime.tasks.StreamOperatorWrapper;
import org.apache.flink.util.DynamicCodeLoadingException;
import org.apache.flink.util.function.ThrowingRunnable;

/** Wraps Flink's heap or RocksDB backend with a TTL clock that the test advances manually. */
public record ClockedBackend(StateBackend delegate, String clockName, boolean suspendsTimers)
        implements StateBackend {
    public static final ConfigOption<String> CLOCK_NAME =
            ConfigOptions.key("test.clock").stringType().noDefaultValue();
    public static final ConfigOption<BackendType> BACKEND_TYPE =
            ConfigOptions.key("test.backend").enumType(BackendType.class).noDefaultValue();

    /** Stops the timers of hinted operators, and with them all cleanup and background migration. */
    public static final ConfigOption<Boolean> SUSPENDS_TIMERS =
            ConfigOptions.key("test.suspends-timers").booleanType().defaultValue(false);

    /**
     * The clock of each job by name. The MiniCluster's tasks run in this JVM and look up their
     * clock here.
     */
    public static final Map<String, AtomicLong> CLOCKS = new ConcurrentHashMap<>();

    /** Listeners by clock name, each called just before a hinted operator's backend is created. */
    static final Map<String, Consumer<BackendClock>> OPEN_LISTENERS = new ConcurrentHashMap<>();

    public static void replaceProcessingTimeClock(
            BackendClock clock, TtlTimeProvider timeProvider) {
        ThrowingRunnable.unchecked(() ->
                        FieldUtils.writeField(clock, "processingTimeProvider", timeProvider, true))
                .run();
    }

    /** The type of the delegate backend. */
    public enum BackendType {
        HEAP,
        ROCKSDB
    }

    /** The factory class to set as {@code state.backend.type}. */
    public static final class Factory implements StateBackendFactory<ClockedBackend> {
        @Override
        public ClockedBackend createFromConfig(ReadableConfig config, ClassLoader loader)
                throws IOException {
            // Load the backend by name, because RocksDB's class is in a different package in Flink
            // 1.20.
            Configuration delegateConfig = Configuration.fromMap(config.toMap());
            delegateConfig.setString(
                    "state.backend.type",
                    config.get(BACKEND_TYPE) == BackendType.HEAP ? "hashmap" : "rocksdb");
            try {
                return new ClockedBackend(
                        StateBackendLoader.loadStateBackendFromConfig(delegateConfig, loader, null),
                        config.get(CLOCK_NAME),
                        config.get(SUSPENDS_TIMERS));
            } catch (DynamicCodeLoadingException e) {
                throw new IOException(e);
            }
        }
    }

    @Override
    public <K> CheckpointableKeyedStateBackend<K> createKeyedStateBackend(
            KeyedStateBackendParameters<K> parameters) throws Exception {
        if (parameters.getTtlTimeProvider() instanceof BackendClock backendClock) {
            replaceProcessingTimeClock(backendClock, CLOCKS.get(clockName)::get);
            OPEN_LISTENERS.getOrDefault(clockName, ignored -> {}).accept(backendClock);
            return delegate.createKeyedStateBackend(parameters);
        }
        return delegate.createKeyedStateBackend(
                new KeyedStateBackendParametersImpl<>(parameters)
                        .setTtlTimeProvider(CLOCKS.get(clockName)::get));
    }

    @Override
    public OperatorStateBackend createOperatorStateBackend(
            OperatorStateBackendParameters parameters) throws Exception {
        replaceClocksOfChain(parameters.getEnv());
        return delegate.createOperatorStateBackend(parameters);
    }

    /** Gives the clock to the runtime's wrappers, of which some have no keyed backend. */
    private void replaceClocksOfChain(Environment environment) throws IllegalAccessException {
        Object task =
                FieldUtils.readField(
                        FieldUtils.readField(environment, "containingTask", true),
                        "invokable",
                        true);
        var chain = (OperatorChain<?, ?>) FieldUtils.readField(task, "operatorChain", true);
        TtlTimeProvider clock = CLOCKS.get(clockName)::get;
        for (StreamOperatorWrapper<?, ?> wrapper : chain.getAllOperators()) {
            Object operator = wrapper.getStreamOperator();
            if (operator.getClass().getPackageName().equals("io.scopedttl.runtime.operator")) {
                Object wrapperContext = FieldUtils.readField(operator, "wrapperContext", true);
                FieldUtils.writeField(wrapperContext, "processingTime", clock, true);
                if (suspendsTimers) {
                    var parameters =
                            (StreamOperatorParameters<?>)
                                    FieldUtils.readField(wrapperContext, "parameters", true);
                    parameters.getProcessingTimeService().quiesce();
                }
            }
        }
    }

    @Override
    public boolean useManagedMemory() {
        return delegate.useManagedMemory();
    }

    @Override
    public boolean supportsNoClaimRestoreMode() {
        return true;
    }
}
