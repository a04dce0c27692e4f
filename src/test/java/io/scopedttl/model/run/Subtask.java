// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.restore.StateMigrator;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.checkpoint.SubTaskInitializationMetricsBuilder;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.TestableKeyedStateBackend;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializerImpl;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.RecordProcessorUtils;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTaskCancellationContext;
import org.apache.flink.table.runtime.operators.bundle.AbstractMapBundleOperator;
import org.apache.flink.table.runtime.operators.bundle.trigger.BundleTriggerCallback;
import org.apache.flink.util.function.ThrowingConsumer;

/** One running instance of an operator. */
final class Subtask {
    static final int KEY_GROUP_COUNT = 6;
    static final ClassLoader CLASS_LOADER = Subtask.class.getClassLoader();

    /** The value that represents no expiry in an extended retention. */
    private static final long UNLIMITED_RETENTION_MILLIS = Duration.ofDays(36_500).toMillis();

    private record InputHandlers(
            ThrowingConsumer<StreamRecord<Object>, Exception> records,
            ThrowingConsumer<Watermark, Exception> watermarks) {}

    private final Map<String, Gauge<?>> gauges = new HashMap<>();
    private final StubStreamTask task;
    private final StreamOperator<Object> operator;
    private final List<InputHandlers> inputHandlers;

    /** Flink's operator if it buffers mini-batches, and otherwise null. */
    private final BundleTriggerCallback batchOperator;

    private TestableKeyedStateBackend<?> keyedState;

    Subtask(
            OperatorNode node,
            StubStreamTask.TaskContext context,
            SimulatedClock clock,
            Output<StreamRecord<Object>> output)
            throws Exception {
        task = new StubStreamTask(context, clock, gauges);
        StreamOperatorFactory<Object> factory =
                node.config().getStreamOperatorFactory(CLASS_LOADER);
        operator =
                StreamOperatorFactoryUtil.<Object, StreamOperator<Object>>createOperator(
                                factory, task, node.config(), output, null)
                        .f0;
        inputHandlers = createInputHandlers(operator);
        Object flinkOperator =
                operator.getClass().getName().startsWith("io.scopedttl.")
                        ? PrivateFields.readField(operator, "operator")
                        : operator;
        batchOperator = flinkOperator instanceof BundleTriggerCallback callback ? callback : null;
    }

    /** {@code interrupter} is null unless the restore is to fail. */
    void openOperator(
            StateBackend backend, TtlTimeProvider ttlClock, RestoreInterrupter interrupter)
            throws Exception {
        Environment environment = task.getEnvironment();
        Object timerServiceProvider =
                PrivateFields.readField(
                        new StreamTaskStateInitializerImpl(environment, backend),
                        "timeServiceManagerProvider");
        // The timer service provider receives the keyed backend, regardless of how the operator is
        // wrapped.
        InternalTimeServiceManager.Provider capturingProvider =
                Stubs.createProxy(
                        InternalTimeServiceManager.Provider.class,
                        (proxy, method, arguments) -> {
                            keyedState = (TestableKeyedStateBackend<?>) arguments[1];
                            return method.invoke(timerServiceProvider, arguments);
                        });
        operator.initializeState(
                new StreamTaskStateInitializerImpl(
                        environment,
                        backend,
                        new SubTaskInitializationMetricsBuilder(0),
                        ttlClock,
                        capturingProvider,
                        StreamTaskCancellationContext.alwaysRunning()));
        Optional<StateContext> context = findStateContext();
        if (interrupter != null && context.isPresent()) {
            interrupter.installIfKindMatches(context.get());
        }
        operator.open();
    }

    StreamOperator<Object> getOperator() {
        return operator;
    }

    void processElement(int inputIndex, StreamRecord<Object> record) throws Exception {
        inputHandlers.get(inputIndex).records.accept(record);
    }

    void processElement(int inputIndex, Watermark watermark) throws Exception {
        inputHandlers.get(inputIndex).watermarks.accept(watermark);
    }

    /**
     * Returns true if the operator buffers mini-batches, and its open one has {@code rowCount}
     * rows.
     */
    boolean hasBatchSize(long rowCount) {
        if (batchOperator == null) {
            return false;
        }
        String fieldName =
                batchOperator instanceof AbstractMapBundleOperator
                        ? "bundleTrigger"
                        : "coBundleTrigger";
        Object trigger = PrivateFields.readField(batchOperator, fieldName);
        return (Long) PrivateFields.readField(trigger, "count") == rowCount;
    }

    void finishBatch() throws Exception {
        batchOperator.finishBundle();
    }

    void drainMailbox() throws Exception {
        task.drainMailbox();
    }

    /** Scans up to {@code stepCount} keys of a pending migration. */
    void advanceMigration(int stepCount) throws Exception {
        StateMigrator migrator = findPendingMigrator().orElse(null);
        for (int i = 0; migrator != null && i < stepCount && migrator.isPending(); i++) {
            migrator.scanKeys(0);
        }
    }

    /** Returns the operator's kind, unless it is one that the runtime does not manage. */
    Optional<OperatorKind> findKind() {
        return findStateContext().map(context -> context.settings.getKind());
    }

    Optional<StateMigrator> findPendingMigrator() {
        return findExpiryField("migrator", StateMigrator.class).filter(StateMigrator::isPending);
    }

    private Optional<StateContext> findStateContext() {
        return findExpiryField("strategy", ExpiryStrategy.class)
                .map(strategy -> strategy.store.context);
    }

    private <T> Optional<T> findExpiryField(String name, Class<T> type) {
        return Optional.of(operator)
                .filter(candidate ->
                        candidate.getClass().getName().startsWith("io.scopedttl.runtime.operator."))
                .map(wrapper -> PrivateFields.readField(wrapper, "expiry"))
                .map(expiry -> type.cast(PrivateFields.readField(expiry, name)));
    }

    int countStateEntries() {

        return keyedState == null ? 0 : keyedState.numKeyValueStateEntries();
    }

    /** Returns the retention of each stateful input, as reported by the operator's metrics. */
    List<ReportedRetention> getRetentions() {
        List<ReportedRetention> retentions = new ArrayList<>();
        for (String name = "retentionMs";
                gauges.containsKey(name);
                name = "retentionMs" + (retentions.size() + 1)) {
            retentions.add(
                    new ReportedRetention(
                            readGauge(name) == UNLIMITED_RETENTION_MILLIS ? 0 : readGauge(name),
                            readGauge("eventTime") == 1,
                            readGauge("refreshOnRead") == 1));
        }
        return retentions;
    }

    long getRestoredRowCount() {
        return gauges.containsKey(ExpiryMetrics.RESTORED_ROWS)
                ? readGauge(ExpiryMetrics.RESTORED_ROWS)
                : 0;
    }

    private long readGauge(String name) {
        return ((Number) gauges.get(name).getValue()).longValue();
    }

    void close() throws Exception {
        try {
            operator.close();
        } finally {
            task.getCancelables().close();
        }
    }

    @SuppressWarnings("unchecked")
    private static List<InputHandlers> createInputHandlers(StreamOperator<Object> operator) {
        if (operator instanceof TwoInputStreamOperator<?, ?, ?>) {
            var twoInputOperator = (TwoInputStreamOperator<Object, Object, Object>) operator;
            return List.of(
                    new InputHandlers(
                            RecordProcessorUtils.getRecordProcessor1(twoInputOperator),
                            twoInputOperator::processWatermark1),
                    new InputHandlers(
                            RecordProcessorUtils.getRecordProcessor2(twoInputOperator),
                            twoInputOperator::processWatermark2));
        }
        List<?> inputs =
                operator instanceof MultipleInputStreamOperator<?> multiInputOperator
                        ? multiInputOperator.getInputs()
                        : List.of(operator);
        return inputs.stream()
                .map(input -> (Input<Object>) input)
                .map(input ->
                        new InputHandlers(
                                RecordProcessorUtils.getRecordProcessor(input),
                                input::processWatermark))
                .toList();
    }
}
