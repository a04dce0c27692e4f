// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.release.FlinkCapability;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.functions.KeyedProcessFunctionWithCleanupState;
import org.apache.flink.table.runtime.functions.aggregate.MaxWithRetractAggFunction.MaxWithRetractAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.MinWithRetractAggFunction.MinWithRetractAccumulator;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedAggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedTableAggsHandleFunction;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.table.runtime.generated.TableAggsHandleFunction;
import org.apache.flink.table.runtime.operators.bundle.MapBundleFunction;
import org.apache.flink.table.runtime.operators.over.ProcTimeRangeBoundedPrecedingFunction;
import org.apache.flink.table.runtime.operators.over.RowTimeRangeBoundedPrecedingFunction;
import org.apache.flink.table.runtime.typeutils.ExternalSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RawType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Accesses one of Flink's aggregate functions, in any phase or over a window, and its generated
 * code.
 */
public final class AggregateFunctionAccessor {
    public static final String ACCUMULATOR_STATE_NAME = "accState";

    /** The state in which an OVER window buffers rows until the watermark reaches them. */
    public static final String PENDING_ROWS_STATE_NAME = "inputState";

    private static final String DISTINCT_STATE_PREFIX = "distinctAcc_";
    private static final String NULL_KEY_STATE_SUFFIX = "_null_state";
    private static final String CLEANUP_ENABLED_FIELD = "stateCleaningEnabled";

    public final Object operator;
    private final Object function;

    /**
     * The names of the function's fields that hold generated code: for the state, and for a
     * mini-batch.
     */
    private final @Nullable String stateHandlerField;

    private final List<String> batchHandlerFields;
    private @Nullable AggsHandleFunction handler;

    public AggregateFunctionAccessor(OperatorKind kind, Object operator) {
        this.operator = operator;
        function = StreamOperatorAccessor.getFunction(operator);
        switch (kind) {
            case LOCAL_AGGREGATE:
                stateHandlerField = null;
                batchHandlerFields = List.of("genAggsHandler");
                break;
            case INCREMENTAL_AGGREGATE:
                stateHandlerField = null;
                batchHandlerFields = List.of("genPartialAggsHandler", "genFinalAggsHandler");
                break;
            case GLOBAL_AGGREGATE:
                stateHandlerField = "genGlobalAggsHandler";
                batchHandlerFields = List.of("genLocalAggsHandler");
                break;
            default:
                stateHandlerField = kind == OperatorKind.GROUP_AGGREGATE ? "genAggsHandler" : null;
                batchHandlerFields = List.of();
        }
        batchHandlerFields.forEach(
                fieldName -> ReflectionAccess.requireFields(function, fieldName));
        if (stateHandlerField != null) {
            ReflectionAccess.requireFields(
                    function, stateHandlerField, "genRecordEqualiser", getTtlFieldName());
        }
    }

    /**
     * Returns true for an OVER window with a bounded RANGE, which cleans up by that range and not
     * by the retention.
     */
    public boolean isTimeRangeBounded() {
        return function instanceof ProcTimeRangeBoundedPrecedingFunction
                || function instanceof RowTimeRangeBoundedPrecedingFunction;
    }

    /** Returns true for an OVER window that never retracts a row from its accumulator. */
    public boolean isUnboundedOverTime() {
        String className = function.getClass().getSimpleName();
        return className.contains("Unbounded") && !className.startsWith("NonTime");
    }

    /**
     * Returns the accumulator column that counts the rows of a group or table aggregate's key, or
     * -1 if the input has no retractions.
     */
    public int getRowCountIndex() {
        Object counter = ReflectionAccess.readField(function, "recordCounter");
        return counter.getClass().getSimpleName().startsWith("Accumulation")
                ? -1
                : ReflectionAccess.<Integer>readField(counter, "indexOfCountStar");
    }

    private String getTtlFieldName() {
        return FlinkCapability.AGGREGATE_TTL_CONFIG.isAvailable()
                        && !(function instanceof MapBundleFunction)
                ? "ttlConfig"
                : "stateRetentionTime";
    }

    /**
     * Makes a group aggregate suppress a result that equals the previous one, as it does without a
     * TTL. {@code equaliserWrapper} wraps its equaliser, and {@code code} wraps its generated
     * handler.
     */
    public void enableResultComparison(
            UnaryOperator<RecordEqualiser> equaliserWrapper,
            UnaryOperator<AggsHandleFunction> code) {
        ReflectionAccess.writeField(
                function,
                getTtlFieldName(),
                getTtlFieldName().equals("ttlConfig") ? StateTtlConfig.DISABLED : (Object) 0L);
        StreamOperatorAccessor.wrapEqualiser(function, equaliserWrapper);
        wrapHandler(
                Objects.requireNonNull(stateHandlerField),
                delegate -> {
                    handler = delegate;
                    return code.apply(delegate);
                });
    }

    public void wrapBatchHandlers(UnaryOperator<AggsHandleFunction> code) {
        batchHandlerFields.forEach(fieldName -> wrapHandler(fieldName, code));
    }

    /** Wraps the generated handler of a table aggregate, which must not be open yet. */
    public void wrapTableHandler(UnaryOperator<TableAggsHandleFunction> wrapper) {
        GeneratedTableAggsHandleFunction delegate =
                ReflectionAccess.readField(function, "genAggsHandler");
        ReflectionAccess.writeField(
                function,
                "genAggsHandler",
                new GeneratedTableAggsHandleFunction("", "", new Object[0], new Configuration()) {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public TableAggsHandleFunction newInstance(ClassLoader loader) {
                        return wrapper.apply(delegate.newInstance(loader));
                    }
                });
    }

    private void wrapHandler(String fieldName, UnaryOperator<AggsHandleFunction> wrapper) {
        GeneratedAggsHandleFunction delegate = ReflectionAccess.readField(function, fieldName);
        ReflectionAccess.writeField(
                function,
                fieldName,
                new GeneratedAggsHandleFunction("", "", new Object[0]) {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public AggsHandleFunction newInstance(ClassLoader loader) {
                        return wrapper.apply(instantiateWithNamedFields(delegate, loader));
                    }
                });
    }

    /**
     * Instantiates generated code with its fields still named. Flink's code splitter moves the
     * fields of a very large class into arrays, where reflection cannot find them.
     */
    private static AggsHandleFunction instantiateWithNamedFields(
            GeneratedAggsHandleFunction generated, ClassLoader loader) {
        AggsHandleFunction code = generated.newInstance(loader);
        if (findFieldNames(code, "rewrite\\$\\d+").findAny().isEmpty()) {
            return code;
        }
        Configuration unsplit =
                new Configuration()
                        .set(TableConfigOptions.MAX_MEMBERS_GENERATED_CODE, Integer.MAX_VALUE);
        return new GeneratedAggsHandleFunction(
                        generated.getClassName(),
                        generated.getCode(),
                        generated.getReferences(),
                        unsplit)
                .newInstance(loader);
    }

    /**
     * Disables an OVER window's cleanup timers. A window without such timers has a TTL on its
     * accumulator instead.
     */
    public void disableCleanupTimers() {
        if (function instanceof KeyedProcessFunctionWithCleanupState) {
            ReflectionAccess.writeField(function, CLEANUP_ENABLED_FIELD, false);
        }
    }

    /**
     * Returns true if the OVER window's state {@code stateName} stores the time of each key's
     * cleanup timer.
     */
    public static boolean isCleanupTimeState(String stateName) {
        return stateName.endsWith("CleanupTime");
    }

    /**
     * Returns the generated handler of a group aggregate's state. Returns null before the operator
     * is open, and for other operator kinds.
     */
    public @Nullable AggsHandleFunction getHandler() {
        return handler;
    }

    /**
     * Adds {@code input} to a new accumulator of the state's handler. In the global phase, {@code
     * input} is itself an accumulator.
     */
    public void addToNewAccumulator(RowData input) throws Exception {
        AggsHandleFunction code = Objects.requireNonNull(handler);
        code.setAccumulators(code.createAccumulators());
        if (batchHandlerFields.isEmpty()) {
            code.accumulate(input);
        } else {
            code.merge(getBundleFunction().addInput(null, input));
        }
    }

    /**
     * Runs a local or incremental phase on a mini-batch of only {@code input}, apart from the open
     * mini-batch.
     */
    public void processAsBatch(RowData key, RowData input, Consumer<RowData> resultConsumer)
            throws Exception {
        Map<RowData, RowData> batch =
                new HashMap<>(Map.of(key, getBundleFunction().addInput(null, input)));
        getBundleFunction().finishBundle(batch, createCollector(resultConsumer));
    }

    @SuppressWarnings("unchecked")
    private MapBundleFunction<RowData, RowData, RowData, RowData> getBundleFunction() {
        return (MapBundleFunction<RowData, RowData, RowData, RowData>) function;
    }

    /**
     * Passes on the results of a table aggregate's {@code accumulator}, unless the function emits
     * only changes.
     */
    public void emitTableResults(RowData key, RowData accumulator, Consumer<RowData> resultConsumer)
            throws Exception {
        if (!ReflectionAccess.<Boolean>readField(function, "incrementalUpdate")) {
            TableAggsHandleFunction code = ReflectionAccess.readField(function, "function");
            code.setAccumulators(accumulator);
            code.emitValue(createCollector(resultConsumer), key, false);
        }
    }

    private static Collector<RowData> createCollector(Consumer<RowData> rowConsumer) {
        return new Collector<>() {
            @Override
            public void collect(RowData row) {
                rowConsumer.accept(row);
            }

            @Override
            public void close() {}
        };
    }

    /** Returns true if {@code code} has a DISTINCT set, or a MIN or MAX over an updating input. */
    public static boolean hasValueViews(AggsHandleFunction code) {
        return countDistinctViews(code) > 0
                || Arrays.stream(code.getClass().getDeclaredFields())
                        .map(Field::getType)
                        .anyMatch(type ->
                                type == MaxWithRetractAccumulator.class
                                        || type == MinWithRetractAccumulator.class);
    }

    /**
     * Returns the index of the DISTINCT set that {@code stateName} belongs to, or -1 if there is
     * none.
     */
    public static int parseDistinctIndex(String stateName) {
        return stateName.startsWith(DISTINCT_STATE_PREFIX)
                ? Integer.parseInt(
                        StringUtils.removeEnd(
                                stateName.substring(DISTINCT_STATE_PREFIX.length()),
                                NULL_KEY_STATE_SUFFIX))
                : -1;
    }

    /**
     * Returns the function that the non-DISTINCT view {@code stateName} belongs to, such as {@code
     * agg0}.
     */
    public static String parseViewOwner(String stateName) {
        return StringUtils.substringBefore(stateName, "$");
    }

    public static String formatViewStateName(String owner, String fieldName) {
        return owner + "$" + fieldName;
    }

    /**
     * Returns a reader of the accumulator that {@code code} currently holds for the function {@code
     * owner}.
     */
    public static Supplier<Object> createAccumulatorReader(AggsHandleFunction code, String owner) {
        return ReflectionAccess.createFieldReader(code, owner + "_acc_external");
    }

    /** Returns a reader for each accumulator that is an object, by the name of its function. */
    public static Map<String, Supplier<Object>> createAccumulatorReaders(AggsHandleFunction code) {
        return findFieldNames(code, "agg\\d+_acc_external")
                .map(name -> name.substring(0, name.indexOf('_')))
                .collect(
                        Collectors.toMap(
                                owner -> owner, owner -> createAccumulatorReader(code, owner)));
    }

    /**
     * Returns the number of DISTINCT sets in {@code code}. In a mini-batch they are the last
     * columns of the accumulator row.
     */
    public static int countDistinctViews(AggsHandleFunction code) {
        return (int) findFieldNames(code, "distinct_view_\\d+").count();
    }

    private static Stream<String> findFieldNames(Object code, String pattern) {
        return Arrays.stream(code.getClass().getDeclaredFields())
                .map(Field::getName)
                .filter(name -> name.matches(pattern));
    }

    /**
     * Returns true if the DISTINCT set at {@code columnsFromEnd}, counted from the end of the row,
     * stores an array of counts for each value.
     */
    public static boolean hasArrayCounts(RowDataSerializer rowSerializer, int columnsFromEnd) {
        LogicalType[] types = ReflectionAccess.readField(rowSerializer, "types");
        RawType<?> viewType = (RawType<?>) types[types.length - columnsFromEnd];
        LogicalType mapType =
                ((ExternalSerializer<?, ?>) viewType.getTypeSerializer())
                        .getDataType()
                        .getLogicalType()
                        .getChildren()
                        .get(0);
        return mapType.getChildren().get(1).is(LogicalTypeRoot.ARRAY);
    }
}
