// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.StreamOperatorStateContext;
import org.apache.flink.streaming.api.operators.StreamOperatorStateHandler;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedRecordEqualiser;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.table.runtime.operators.bundle.AbstractMapBundleOperator;
import org.apache.flink.table.runtime.operators.sink.SinkUpsertMaterializer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Accesses the members of Flink's operators that their interfaces do not expose. */
public final class StreamOperatorAccessor {
    public static final String MATERIALIZED_ROWS_STATE_NAME = "values";

    /** The state of the materializer for ON CONFLICT DO ERROR or DO NOTHING with a key's result. */
    public static final String CURRENT_ROW_STATE_NAME = "current-value";

    static final String UNIQUE_ROW_STATE_NAME = "unique-value";

    private StreamOperatorAccessor() {}

    /**
     * Returns true if {@code materializer} is a sink's, and replaces a stored row in place by its
     * upsert key.
     */
    public static boolean replacesRowsInPlace(Object materializer) {
        return materializer instanceof SinkUpsertMaterializer
                && ReflectionAccess.<Boolean>readField(materializer, "hasUpsertKey");
    }

    /**
     * Returns the function that {@code operator} runs, or {@code operator} itself if it has none.
     */
    public static Object getFunction(Object operator) {
        if (operator instanceof AbstractUdfStreamOperator) {
            return ((AbstractUdfStreamOperator<?, ?>) operator).getUserFunction();
        }
        Object function =
                operator instanceof AbstractMapBundleOperator
                        ? ReflectionAccess.readField(operator, "function")
                        : operator;
        while (function instanceof ForwardingBundleFunction) {
            function = ((ForwardingBundleFunction<?, ?>) function).delegate;
        }
        return function;
    }

    public static @Nullable KeyedStateBackend<Object> getKeyedStateBackend(
            StreamOperator<RowData> operator) {
        return ReflectionAccess.<StreamOperatorStateHandler>readField(operator, "stateHandler")
                .getKeyedStateBackend();
    }

    public static OperatorStateBackend getOperatorStateBackend(StreamOperator<RowData> operator) {
        return ReflectionAccess.<StreamOperatorStateHandler>readField(operator, "stateHandler")
                .getOperatorStateBackend();
    }

    public static KeyedStateStore getKeyedStateStore(StreamOperator<RowData> operator) {
        return ReflectionAccess.<StreamOperatorStateHandler>readField(operator, "stateHandler")
                .getKeyedStateStore()
                .orElseThrow();
    }

    public static StreamingRuntimeContext getRuntimeContext(StreamOperator<RowData> operator) {
        return ReflectionAccess.readField(operator, "runtimeContext");
    }

    public static void replaceOutput(
            StreamOperatorParameters<RowData> parameters, Output<StreamRecord<RowData>> output) {
        ReflectionAccess.writeField(parameters, "output", output);
    }

    /**
     * Returns an initializer that runs {@code callback} after the operator's backends are restored,
     * and before it requests any state.
     */
    public static StreamTaskStateInitializer addRestoreCallback(
            StreamTaskStateInitializer initializer, ThrowingRunnable<Exception> callback) {
        return Proxies.createProxy(
                StreamTaskStateInitializer.class,
                initializer,
                List.of("streamOperatorStateContext"),
                (arguments, restore) ->
                        Proxies.createProxy(
                                StreamOperatorStateContext.class,
                                (StreamOperatorStateContext) restore.get(),
                                List.of("rawKeyedStateInputs"),
                                (ignoredArguments, inputs) -> {
                                    callback.run();
                                    return inputs.get();
                                }));
    }

    /**
     * Wraps the equaliser with which a function compares results. The function must not be open
     * yet.
     */
    public static void wrapEqualiser(Object function, UnaryOperator<RecordEqualiser> wrapper) {
        GeneratedRecordEqualiser delegate =
                ReflectionAccess.readField(function, "genRecordEqualiser");
        ReflectionAccess.writeField(
                function,
                "genRecordEqualiser",
                new GeneratedRecordEqualiser("", "", new Object[0]) {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public RecordEqualiser newInstance(ClassLoader loader) {
                        return wrapper.apply(delegate.newInstance(loader));
                    }
                });
    }

    /**
     * Returns true if the state {@code stateName} of a sink's or a lookup join's materializer
     * stores all rows of a key.
     */
    public static boolean isMaterializedRowsState(String stateName) {
        return stateName.equals(MATERIALIZED_ROWS_STATE_NAME)
                || stateName.equals(UNIQUE_ROW_STATE_NAME);
    }
}
