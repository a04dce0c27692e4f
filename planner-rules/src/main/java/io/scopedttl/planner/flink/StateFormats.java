// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.kind.StateDeclaration;
import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.retract.RetractingOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.table.runtime.operators.window.async.tvf.common.AsyncStateWindowAggOperator;
import org.apache.flink.table.runtime.operators.window.tvf.common.WindowAggOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * The states that a Flink operator registers, with the types that a restore compares. They are read
 * from the operator's fields, because opening the operator would compile its generated code.
 */
public final class StateFormats {
    /**
     * The states of the operators that have no retention, and therefore no {@link OperatorKind}.
     */
    private static final List<StateDeclaration> TIME_BOUNDED_STATES =
            List.of(
                    new StateDeclaration(
                            "TimeIntervalJoin", "IntervalJoinCaches", "leftType", "rightType"),
                    new StateDeclaration("WindowJoinOperator", "left-records", "leftSerializer"),
                    new StateDeclaration("WindowJoinOperator", "right-records", "rightSerializer"),
                    new StateDeclaration("WindowAggProcessor", "window-aggs", "accSerializer"),
                    new StateDeclaration(
                            "AggregateWindowOperator",
                            "window-aggs",
                            "accumulatorTypes",
                            "windowSerializer"),
                    new StateDeclaration(
                            "WindowRankProcessor",
                            "window_rank",
                            "sortKeySerializer",
                            "inputSerializer"),
                    new StateDeclaration(
                            "WindowDeduplicateProcessor", "window_deduplicate", "inputSerializer"),
                    new StateDeclaration("CepOperator", "eventsBuffer", "inputSerializer"),
                    new StateDeclaration("RowTimeSortOperator", "dataState", "inputRowType"));

    /**
     * Like {@link OperatorKind#getHandlerFields}, for the operators without a retention. The data
     * views of group windows are not listed.
     */
    private static final Map<String, Optional<String>> TIME_BOUNDED_HANDLER_FIELDS =
            Map.of("WindowAggProcessor", Optional.of("genAggsHandler"));

    /** The packages of the classes whose states are declared. A connector's class never matches. */
    private static final List<String> OPERATOR_PACKAGES =
            List.of(
                    "org.apache.flink.table.runtime.",
                    "org.apache.flink.cep.",
                    RetractingOperator.class.getPackageName());

    private static final Pattern DATA_VIEW_PATTERN =
            Pattern.compile("getState(?:Map|List)View\\(\"(.+?)\", (.+?)\\)");

    private final Object function;
    private final Map<String, String> typesByState = new HashMap<>();
    private boolean storesRows;

    /** Inspects the operator of {@code transformation}, which must have one. */
    public StateFormats(Transformation<?> transformation) {
        Object outer =
                StreamOperatorAccessor.getFunction(Transformations.getOperator(transformation));
        function =
                isWindowOperator(outer)
                        ? ReflectionAccess.readField(outer, "windowProcessor")
                        : outer;
        findTypeFieldsByState().forEach(this::addState);
        findHandlerField()
                .map(field ->
                        ReflectionAccess.<GeneratedClass<?>>readNullableField(function, field))
                .ifPresent(this::addDataViews);
    }

    private static boolean isWindowOperator(Object operator) {
        return operator instanceof WindowAggOperator
                || (FlinkCapability.ASYNC_STATE_WINDOW_OPERATOR.isAvailable()
                        && operator instanceof AsyncStateWindowAggOperator);
    }

    private Map<String, List<String>> findTypeFieldsByState() {
        List<StateDeclaration> states = new ArrayList<>(TIME_BOUNDED_STATES);
        for (OperatorKind kind : OperatorKind.values()) {
            states.addAll(kind.getStates());
        }
        Map<String, List<String>> fieldsByState = new HashMap<>();
        for (StateDeclaration state : states) {
            if (matchesClassName(state.getClassNamePattern())) {
                fieldsByState.put(state.getStateName(), state.getTypeFields());
            }
        }
        return fieldsByState;
    }

    private Optional<String> findHandlerField() {
        Map<String, Optional<String>> fieldsByPattern =
                new LinkedHashMap<>(TIME_BOUNDED_HANDLER_FIELDS);
        for (OperatorKind kind : OperatorKind.values()) {
            fieldsByPattern.putAll(kind.getHandlerFields());
        }
        return fieldsByPattern.keySet().stream()
                .filter(this::matchesClassName)
                .reduce((earlier, later) -> later)
                .flatMap(fieldsByPattern::get);
    }

    private boolean matchesClassName(String name) {
        return Stream.concat(
                        Stream.of(function.getClass()),
                        ClassUtils.getAllSuperclasses(function.getClass()).stream())
                .filter(type -> OPERATOR_PACKAGES.stream().anyMatch(type.getName()::startsWith))
                .anyMatch(type -> (type.getSimpleName() + "$").contains(name));
    }

    private void addState(String state, List<String> fields) {
        List<Object> types = new ArrayList<>();
        for (String field : fields) {
            boolean isLiteral = field.equals("true") || field.equals("false");
            Object type = isLiteral ? field : ReflectionAccess.readField(function, field);
            types.add(type);
            storesRows |= field.startsWith("input") || type instanceof InternalTypeInfo;
        }
        typesByState.put(state, StateTypes.formatType(types));
    }

    private void addDataViews(GeneratedClass<?> handler) {
        Matcher view = DATA_VIEW_PATTERN.matcher(handler.getCode());
        while (view.find()) {
            typesByState.put(
                    view.group(1),
                    StateTypes.formatType(
                            Arrays.stream(view.group(2).split(", "))
                                    .map(term -> resolveReference(term, handler))
                                    .collect(toList())));
        }
    }

    private static Object resolveReference(String term, GeneratedClass<?> code) {
        Matcher reference =
                Pattern.compile(Pattern.quote(term) + " = .*references\\[(\\d+)]")
                        .matcher(code.getCode());
        return reference.find() ? code.getReferences()[Integer.parseInt(reference.group(1))] : term;
    }

    /** Returns the types of each state by state name; empty for an unknown operator. */
    public Map<String, String> getTypesByState() {
        return Map.copyOf(typesByState);
    }

    /** Returns false if the operator stores only values computed from its input rows. */
    public boolean canStoreRows() {
        return storesRows || typesByState.isEmpty();
    }

    public boolean isExpiredByTimers() {
        return matchesClassName("WithCleanupState") || matchesClassName("WithStateRetention");
    }

    /** Returns true if the operator stores a list as a single state value. */
    public boolean isListStoredAsValue() {
        return matchesClassName("SinkUpsertMaterializer$")
                || (matchesClassName("KeyedLookupJoinWrapper")
                        && !ReflectionAccess.<Boolean>readField(
                                function, "lookupKeyContainsPrimaryKey"));
    }

    /** Returns true for a lookup join whose state this Flink version creates without its TTL. */
    public boolean lacksTimestamps() {
        return matchesClassName("KeyedLookupJoinWrapper")
                && isListStoredAsValue()
                && !FlinkCapability.LOOKUP_JOIN_LIST_STATE_TTL.isAvailable();
    }

    public String getFunctionName() {
        return function.getClass().getSimpleName();
    }

    /**
     * Returns the state key type of {@code transformation} as a string, or an empty string if it is
     * not keyed.
     */
    public static String formatKeyType(Transformation<?> transformation) {
        Object type =
                Transformations.isKeyed(transformation)
                        ? ReflectionAccess.readNullableField(transformation, "stateKeyType")
                        : null;
        return type == null ? "" : StateTypes.formatType(type);
    }
}
