// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.runtime.retract.RetractingOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.LegacySinkTransformation;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.runtime.operators.bundle.MapBundleOperator;
import org.apache.flink.table.runtime.operators.rank.FastTop1Function;

/** Inspects and wraps the transformations that Flink creates from an exec node. */
public final class Transformations {
    /** The name of the transformations that reroute a consumer to a side output. */
    public static final String SIDE_OUTPUT_NAME = "scoped-ttl-side-output";

    private static final String FACTORY_FIELD = "operatorFactory";

    /** Operator types that need special handling of timestamps or refresh records. */
    @SuppressWarnings("ImmutableEnumChecker") // The array does not escape the enum.
    public enum SpecialOperator {
        /**
         * Event time cannot be propagated through these operators. Flink identifies them by class,
         * or they use the timestamp for another purpose.
         */
        EVENT_TIME_UNSUPPORTED(
                "AsyncState", "AsyncKey", "KeyedAsync", "Python", "WatermarkTimestampAssigner"),
        /**
         * An operator with asynchronous state, which has no TTL on the heap and RocksDB backends.
         */
        ASYNCHRONOUS_STATE("AsyncState", "AsyncKey"),
        /**
         * An assigner forwards the record instances that it receives. The misspelled class name is
         * Flink's.
         */
        ASSIGNER("WatermarkAssigner", "MiniBatchAssigner", "MiniBatchAssginer"),
        /** An asynchronous call, which preserves each record's timestamp. */
        ASYNCHRONOUS_CALL("AsyncWaitOperatorFactory"),
        /** Sets the record timestamp to the row time, for MATCH_RECOGNIZE or a sink. */
        TIMESTAMP_INSERTER("StreamRecordTimestampInserter"),
        MINI_BATCH_JOIN("MiniBatchStreamingJoinOperator"),

        /** The sink materializers whose state has a TTL. */
        EXPIRING_MATERIALIZER("SinkUpsertMaterializer$", "WatermarkCompactingSinkMaterializer"),

        /** Discards the record timestamps of a DataStream. */
        INPUT_CONVERSION("InputConversionOperator");

        /**
         * An operator matches if the name of its class or a superclass contains one of these
         * substrings. {@code $} anchors the end.
         */
        private final String[] classNameSubstrings;

        SpecialOperator(String... classNameSubstrings) {
            this.classNameSubstrings = classNameSubstrings;
        }
    }

    private Transformations() {}

    /**
     * Returns the transformations of {@code node} in reverse order. For a sink, they include those
     * of its connector.
     */
    public static List<Transformation<?>> getTransformations(ExecNode<?> node) {
        Set<Transformation<?>> inputs =
                node.getInputEdges().stream()
                        .map(edge -> getLastTransformation(edge.getSource()))
                        .collect(Collectors.toSet());
        List<Transformation<?>> transformations = new ArrayList<>();
        Transformation<?> next = getLastTransformation(node);
        while (next != null && !inputs.contains(next) && !next.getName().equals(SIDE_OUTPUT_NAME)) {
            transformations.add(next);
            next = next.getInputs().isEmpty() ? null : next.getInputs().get(0);
        }
        return transformations;
    }

    /**
     * Returns the operators of {@code node} in reverse order. Operators after a sink's materializer
     * belong to the connector and are excluded.
     */
    public static List<Transformation<?>> getOperators(ExecNode<?> node) {
        boolean isSink = Nodes.hasKind(node, OperatorKind.SINK);
        return getTransformations(node).stream()
                .dropWhile(operator -> isSink && !isBuiltInStatefulOperator(operator))
                .filter(Transformations::hasOperator)
                .collect(Collectors.toList());
    }

    public static Transformation<?> getLastTransformation(ExecNode<?> node) {
        return ((ExecNodeBase<?>) node).getTransformation();
    }

    public static boolean hasOperator(Transformation<?> transformation) {
        return transformation instanceof OneInputTransformation
                || transformation instanceof TwoInputTransformation
                || transformation instanceof AbstractMultipleInputTransformation
                || transformation instanceof LegacySourceTransformation
                || transformation instanceof LegacySinkTransformation;
    }

    /**
     * Applies {@code wrapper} to the operator factory of {@code transformation}, unless it is
     * already wrapped.
     */
    public static void wrapFactory(
            Transformation<?> transformation,
            UnaryOperator<StreamOperatorFactory<RowData>> wrapper) {
        StreamOperatorFactory<RowData> delegate =
                ReflectionAccess.readField(transformation, FACTORY_FIELD);
        if (!(delegate instanceof ExpiringOperatorFactory)) {
            ReflectionAccess.writeField(transformation, FACTORY_FIELD, wrapper.apply(delegate));
        }
    }

    /**
     * Returns Flink's unwrapped operator, or its factory if the operator is instantiated only on
     * the TaskManager.
     */
    public static Object getOperator(Transformation<?> transformation) {
        Object factory = ReflectionAccess.readField(transformation, FACTORY_FIELD);
        if (factory instanceof ExpiringOperatorFactory) {
            factory = ((ExpiringOperatorFactory) factory).getDelegate();
        }
        return factory instanceof SimpleOperatorFactory
                ? ((SimpleOperatorFactory<?>) factory).getOperator()
                : factory;
    }

    public static boolean isTop1(Transformation<?> transformation) {
        return StreamOperatorAccessor.getFunction(getOperator(transformation))
                instanceof FastTop1Function;
    }

    public static boolean hasSpecialOperator(ExecNode<?> node, SpecialOperator operator) {
        return getTransformations(node).stream()
                .anyMatch(transformation -> hasSpecialOperator(transformation, operator));
    }

    public static boolean hasSpecialOperator(
            Transformation<?> transformation, SpecialOperator operator) {
        if (hasOperator(transformation)) {
            for (Class<?> type : ClassUtils.hierarchy(getOperator(transformation).getClass())) {
                if (StringUtils.containsAny(
                        type.getSimpleName() + "$", operator.classNameSubstrings)) {
                    return true;
                }
            }
        }
        return false;
    }

    public static boolean hasAsynchronousState(Transformation<?> transformation) {
        return hasSpecialOperator(transformation, SpecialOperator.ASYNCHRONOUS_STATE);
    }

    /**
     * Returns true if {@code transformation} has a keyed or mini-batch operator of Flink's table
     * runtime or a {@link RetractingOperator}, as opposed to a connector's operator.
     */
    public static boolean isBuiltInStatefulOperator(Transformation<?> transformation) {
        if (!hasOperator(transformation)) {
            return false;
        }
        Object operator = getOperator(transformation);
        Object function =
                operator instanceof AbstractUdfStreamOperator
                        ? ((AbstractUdfStreamOperator<?, ?>) operator).getUserFunction()
                        : operator;
        return (isKeyed(transformation) || operator instanceof MapBundleOperator)
                && (function instanceof RetractingOperator
                        || function.getClass()
                                .getName()
                                .startsWith("org.apache.flink.table.runtime."));
    }

    public static boolean isKeyed(Transformation<?> transformation) {
        if (transformation instanceof OneInputTransformation) {
            return ((OneInputTransformation<?, ?>) transformation).getStateKeySelector() != null;
        }
        return transformation instanceof TwoInputTransformation
                || transformation instanceof KeyedMultipleInputTransformation;
    }
}
