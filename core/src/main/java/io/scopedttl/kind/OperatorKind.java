// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.kind;

import static io.scopedttl.kind.OperatorKind.Trait.ACCEPTS_KEYED_HINTS;
import static io.scopedttl.kind.OperatorKind.Trait.ACCEPTS_REFRESHES;
import static io.scopedttl.kind.OperatorKind.Trait.CAN_OMIT_UPDATE_BEFORE;
import static io.scopedttl.kind.OperatorKind.Trait.CONSUMES_REFRESHES;
import static io.scopedttl.kind.OperatorKind.Trait.EXPIRED_BY_TIMERS;
import static io.scopedttl.kind.OperatorKind.Trait.HAS_USER_MANAGED_STATE;
import static io.scopedttl.kind.OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS;
import static io.scopedttl.kind.OperatorKindBuilder.describeNodes;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The descriptor of each kind of Flink operator that honours the idle-state retention. It names
 * Flink's classes and fields by strings, so that a TaskManager can load it without the planner.
 *
 * <p>Group windows read that option too, but as their allowed lateness, so they are not listed.
 */
@SuppressWarnings("ImmutableEnumChecker") // The collections are never modified.
public enum OperatorKind {
    GROUP_AGGREGATE(
            describeNodes(OperatorCategory.AGGREGATE, "GroupAggregate")
                    .withExpiryStrategy("Aggregate")
                    .withTraits(
                            ACCEPTS_REFRESHES,
                            SUPPRESSES_UNCHANGED_RESULTS,
                            CAN_OMIT_UPDATE_BEFORE,
                            ACCEPTS_KEYED_HINTS)
                    .withAggregateCallsField("aggCalls")
                    .withState("GroupAggFunction", "accState", "accTypes")
                    .withHandlerField("GroupAggFunction", "genAggsHandler")),

    LOCAL_AGGREGATE(
            describeNodes(OperatorCategory.PARTIAL_AGGREGATE, "LocalGroupAggregate")
                    .withTtlLocation(TtlLocation.NONE)
                    .withExpiryStrategy("Aggregate")
                    .withAggregateCallsField("aggCalls")
                    .withState("MiniBatchLocalGroupAggFunction", "accState")),

    INCREMENTAL_AGGREGATE(
            describeNodes(OperatorCategory.PARTIAL_AGGREGATE, "IncrementalGroupAggregate")
                    .withExpiryStrategy("Aggregate")
                    .withTraits(ACCEPTS_REFRESHES, ACCEPTS_KEYED_HINTS)
                    .withAggregateCallsField("partialOriginalAggCalls")
                    .withState("MiniBatchIncrementalGroupAggFunction", "accState")
                    .withHandlerField(
                            "MiniBatchIncrementalGroupAggFunction", "genPartialAggsHandler")),

    GLOBAL_AGGREGATE(
            describeNodes(OperatorCategory.AGGREGATE, "GlobalGroupAggregate")
                    .withExpiryStrategy("Aggregate")
                    .withTraits(
                            ACCEPTS_REFRESHES,
                            SUPPRESSES_UNCHANGED_RESULTS,
                            CAN_OMIT_UPDATE_BEFORE,
                            ACCEPTS_KEYED_HINTS)
                    .withAggregateCallsField("aggCalls")
                    .withHandlerField("MiniBatchGlobalGroupAggFunction", "genGlobalAggsHandler")),

    TABLE_AGGREGATE(
            describeNodes(OperatorCategory.AGGREGATE, "GroupTableAggregate")
                    .withTtlLocation(TtlLocation.CONFIGURATION)
                    .withExpiryStrategy("Aggregate")
                    .withTraits(ACCEPTS_REFRESHES, CAN_OMIT_UPDATE_BEFORE)
                    .withAggregateCallsField("aggCalls")
                    .withState("GroupTableAggFunction", "accState", "accTypes")
                    .withHandlerField("GroupTableAggFunction", "genAggsHandler")),

    TOP_N(
            describeNodes(OperatorCategory.TOP_N, "Rank", "Limit", "SortLimit")
                    .withExpiryStrategy("TopN")
                    .withTraits(
                            ACCEPTS_REFRESHES, SUPPRESSES_UNCHANGED_RESULTS, CAN_OMIT_UPDATE_BEFORE)
                    .withState("FastTop1Function", "Top1-Rank-State", "inputRowType")
                    .withState(
                            "AppendOnlyTopNFunction",
                            "data-state-with-append",
                            "sortKeySelector",
                            "inputRowType")
                    .withState("AppendOnlyFirstNFunction", "counterState")
                    .withState(
                            "UpdatableTopNFunction",
                            "data-state-with-update",
                            "rowKeyType",
                            "inputRowType")
                    .withState(
                            "RetractableTopNFunction",
                            "data-state",
                            "sortKeyType",
                            "inputRowType",
                            "serializableComparator")),

    DEDUPLICATION(
            describeNodes(OperatorCategory.DEDUPLICATION, "Deduplicate")
                    .withExpiryStrategy("Deduplication")
                    .withTraits(SUPPRESSES_UNCHANGED_RESULTS, CAN_OMIT_UPDATE_BEFORE)
                    .withState("DeduplicateFunctionBase", "deduplicate-state", "typeInfo")
                    .withState("MiniBatchDeduplicateFunctionBase", "deduplicate-state", "stateType")
                    .withState(
                            "RowTimeDeduplicateKeepFirstRowFunction",
                            "waiting-to-emit-on-timer",
                            "typeInfo")),

    /** Runs the functions of {@link #DEDUPLICATION}, which declares their states. */
    NORMALIZER(
            describeNodes(OperatorCategory.NORMALIZER, "ChangelogNormalize")
                    .withExpiryStrategy("Deduplication")
                    .withTraits(SUPPRESSES_UNCHANGED_RESULTS, CAN_OMIT_UPDATE_BEFORE)),

    /** The only operator that is not Flink's. */
    RETRACTION(
            describeNodes(OperatorCategory.RETRACTION, "RetractOnExpiry")
                    .withExpiryStrategy("Retraction")
                    .withState("RetractingOperator", "rows", "rowType", "mode")),

    JOIN(
            describeNodes(OperatorCategory.JOIN, "Join")
                    .withExpiryStrategy("Join")
                    .withTraits(ACCEPTS_REFRESHES, ACCEPTS_KEYED_HINTS)
                    .withState(
                            "StreamingJoinOperator",
                            "left-records",
                            "leftType",
                            "leftInputSideSpec",
                            "leftIsOuter")
                    .withState(
                            "StreamingJoinOperator",
                            "right-records",
                            "rightType",
                            "rightInputSideSpec",
                            "rightIsOuter")
                    // A semi or anti join counts the matches of its left rows.
                    .withState(
                            "StreamingSemiAntiJoinOperator",
                            "left-records",
                            "leftType",
                            "leftInputSideSpec",
                            "true")
                    .withState(
                            "StreamingSemiAntiJoinOperator",
                            "right-records",
                            "rightType",
                            "rightInputSideSpec",
                            "false")),

    MULTI_JOIN(
            describeNodes(OperatorCategory.JOIN, "MultiJoin")
                    .withExpiryStrategy("Join")
                    .withTraits(ACCEPTS_REFRESHES)
                    .withState("StreamingMultiJoinOperatorFactory", "multi-join-inputs")),

    OVER(
            describeNodes(OperatorCategory.OVER, "OverAggregate")
                    .withTtlLocation(TtlLocation.CONFIGURATION)
                    .withExpiryStrategy("Over")
                    .withTraits(ACCEPTS_REFRESHES)
                    .withAggregateCallsField("overSpec")
                    .withState("Preceding", "accState", "accTypes")
                    .withState("BoundedPreceding", "inputState", "inputFieldTypes")
                    .withState("RowTimeUnboundedPreceding", "inputState", "inputFieldTypes")
                    .withState(
                            "NonTimeUnboundedPreceding",
                            "valueMapState",
                            "inputFieldTypes",
                            "sortKeyTypes")
                    // V2 registers one timer per buffered row, whereas its predecessor
                    // registers one for all rows.
                    .withState("UnboundedPrecedingOverFunctionV2", "timers-of-rows")
                    .withState("AbstractRowTimeUnboundedPrecedingOver", "timers-of-watermarks")
                    .withHandlerField("Preceding", "genAggsHandler")
                    .withoutHandlerField("NonTime")),

    LOOKUP_JOIN(
            describeNodes(OperatorCategory.LOOKUP, "LookupJoin")
                    .withExpiryStrategy("LookupJoin")
                    .withTraits(ACCEPTS_REFRESHES)
                    .withState(
                            "KeyedLookupJoinWrapper",
                            "values",
                            "serializer",
                            "lookupKeyContainsPrimaryKey")),

    SINK(
            describeNodes(OperatorCategory.SINK, "Sink")
                    .withExpiryStrategy("Materializer")
                    .withTraits(ACCEPTS_REFRESHES)
                    .withState("SinkUpsertMaterializer$", "values", "serializer")),

    TEMPORAL_JOIN(
            describeNodes(OperatorCategory.LOOKUP, "TemporalJoin")
                    .withTtlLocation(TtlLocation.CONFIGURATION)
                    .withExpiryStrategy("TemporalJoin")
                    .withTraits(ACCEPTS_REFRESHES, EXPIRED_BY_TIMERS)
                    .withState(
                            "TemporalRowTimeJoinOperator",
                            "left-and-right",
                            "leftType",
                            "rightType")),

    PYTHON_AGGREGATE(
            describeNodes(
                            OperatorCategory.AGGREGATE,
                            "PythonGroupAggregate",
                            "PythonGroupTableAggregate")
                    .withTtlLocation(TtlLocation.CONFIGURATION)
                    .withTraits(CAN_OMIT_UPDATE_BEFORE)),

    PYTHON_OVER(
            describeNodes(OperatorCategory.OVER, "PythonOverAggregate")
                    .withTtlLocation(TtlLocation.CONFIGURATION)),

    PROCESS_TABLE_FUNCTION(
            describeNodes(OperatorCategory.OTHER, "ProcessTableFunction")
                    .withTtlLocation(TtlLocation.CONFIGURATION)
                    .withExpiryStrategy("ProcessTableFunction")
                    .withTraits(CONSUMES_REFRESHES, HAS_USER_MANAGED_STATE));

    /** Where Flink's exec node stores its TTL. */
    public enum TtlLocation {
        /** In a "state" entry of the compiled plan, one for each input. */
        STATE_ENTRY,
        /**
         * In the node's configuration, which it reads only when it is translated to a runtime
         * operator.
         */
        CONFIGURATION,
        /** Not stored, because the node buffers rows only for the duration of a mini-batch. */
        NONE
    }

    /** A property that only some operator kinds have. */
    public enum Trait {
        /** The operator may emit nothing for a row that does not change its result. */
        SUPPRESSES_UNCHANGED_RESULTS,
        /** The operator accepts Flink's keyed hint in a form that the optimizer may drop. */
        ACCEPTS_KEYED_HINTS,
        /** The kind's expiry strategy can apply a refresh record. */
        ACCEPTS_REFRESHES,

        /**
         * The kind's expiry strategy can refresh a key, but cannot find its results. So the
         * operator also gets stock Flink's repeated rows, whose results refresh the operators
         * downstream.
         */
        CONSUMES_REFRESHES,

        /** The exec node has the field {@code generateUpdateBefore}. */
        CAN_OMIT_UPDATE_BEFORE,
        /** A user-defined function determines the content and the size of the state. */
        HAS_USER_MANAGED_STATE,
        /** The state expires by timers or outside the JVM, so the runtime does not manage it. */
        EXPIRED_BY_FLINK,
        /**
         * On stock Flink, the state expires by a timer that each access to a key postpones, and its
         * entries have no timestamps.
         */
        EXPIRED_BY_TIMERS
    }

    private static final Map<String, OperatorKind> KINDS_BY_NODE_NAME = new HashMap<>();

    static {
        for (OperatorKind kind : values()) {
            kind.nodeNames.forEach(nodeName -> KINDS_BY_NODE_NAME.put(nodeName, kind));
        }
    }

    private final OperatorCategory category;
    private final List<String> nodeNames;
    private final TtlLocation ttlLocation;
    private final Set<Trait> traits;
    private final List<StateDeclaration> states;
    private final Map<String, Optional<String>> handlerFields;
    private final @Nullable String expiryStrategyName;
    private final @Nullable String aggregateCallsField;

    OperatorKind(OperatorKindBuilder builder) {
        if (builder.expiryStrategyName == null) {
            builder.withTraits(Trait.EXPIRED_BY_FLINK);
        }
        category = builder.category;
        nodeNames = builder.nodeNames;
        ttlLocation = builder.ttlLocation;
        traits = builder.traits;
        states = List.copyOf(builder.states);
        handlerFields = Collections.unmodifiableMap(builder.handlerFields);
        expiryStrategyName = builder.expiryStrategyName;
        aggregateCallsField = builder.aggregateCallsField;
    }

    /**
     * Returns the kind of the node named {@code nodeName}, or empty if that node has no retention.
     */
    public static Optional<OperatorKind> findByNodeName(String nodeName) {
        return Optional.ofNullable(KINDS_BY_NODE_NAME.get(nodeName));
    }

    /**
     * Returns Flink's names for the nodes of this kind, as in EXPLAIN. Nodes are identified by name
     * because their classes differ between Flink versions.
     */
    public List<String> getNodeNames() {
        return nodeNames;
    }

    /** Returns the category, which determines how the operator is traced, reported and checked. */
    public OperatorCategory getCategory() {
        return category;
    }

    public TtlLocation getTtlLocation() {
        return ttlLocation;
    }

    public boolean hasTrait(Trait trait) {
        return traits.contains(trait);
    }

    /**
     * Returns false if a row of the input {@code inputIndex} never makes the operator emit a row. A
     * change of a temporal join's versioned table updates no result.
     */
    public boolean emitsForInput(int inputIndex) {
        return this != TEMPORAL_JOIN || inputIndex == 0;
    }

    /**
     * Returns the name by which the runtime finds this kind's strategy, such as {@code Aggregate}.
     *
     * @throws IllegalStateException if this kind has {@link Trait#EXPIRED_BY_FLINK}
     */
    public String getExpiryStrategyName() {
        if (expiryStrategyName == null) {
            throw new IllegalStateException(
                    "Operator kind "
                            + this
                            + " has no expiry strategy, because Flink expires its state");
        }
        return expiryStrategyName;
    }

    /**
     * Returns the exec node's field that contains the aggregate calls, if the JVM evaluates any.
     */
    public Optional<String> findAggregateCallsField() {
        return Optional.ofNullable(aggregateCallsField);
    }

    /**
     * Returns the states whose types a restore compares. They apply to every class that they match.
     */
    public List<StateDeclaration> getStates() {
        return states;
    }

    /**
     * Maps class name patterns, as in {@link StateDeclaration}, to the field with the generated
     * code of the aggregate calls, whose data views are separate states. The last matching entry
     * applies.
     */
    public Map<String, Optional<String>> getHandlerFields() {
        return handlerFields;
    }
}
