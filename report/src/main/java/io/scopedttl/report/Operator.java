// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.beans.ConstructorProperties;
import java.util.List;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** One operator of a job. Stateless pass-through operators, such as filters, are omitted. */
public final class Operator {
    /** The reason why an operator is assigned to its fragment. */
    public enum AssignmentReason {
        /** The operator's own query block has the hint. */
        OWN,
        /** The retention is inherited from an enclosing hint or from the job configuration. */
        INHERITED,
        /**
         * Several query blocks share the operator, and its fragment has the longest of their
         * retentions.
         */
        SHARED,
        /**
         * Tracing matched the operator to several candidate query blocks, and its fragment has the
         * longest of their retentions.
         */
        UNDECIDED
    }

    /** The types of changelog records that an operator emits. */
    public enum OutputMode {
        APPENDS,
        UPDATES,
        /** The output contains updates and can contain deletes. */
        DELETES
    }

    @JsonProperty("id")
    private final int id;

    @JsonProperty("name")
    private final String name;

    @JsonProperty("role")
    private final OperatorCategory category;

    @JsonProperty("table")
    private final @Nullable String table;

    @JsonProperty("place")
    private final SourcePosition position;

    @JsonProperty("inputs")
    private final List<Integer> inputIds;

    @JsonProperty("output")
    private final OutputMode outputMode;

    @JsonProperty("watermarked")
    private final boolean watermarked;

    @JsonProperty("fragment")
    private final int fragmentId;

    @JsonProperty("basis")
    private final AssignmentReason assignmentReason;

    @JsonProperty("serves")
    private final List<Integer> dependentFragmentIds;

    @JsonProperty("states")
    private final List<State> states;

    @JsonProperty("identity")
    private final OperatorSignature signature;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("sites")
    private final List<HintSite> hintSites;

    @ConstructorProperties({
        "id",
        "name",
        "role",
        "table",
        "place",
        "inputs",
        "output",
        "watermarked",
        "fragment",
        "basis",
        "serves",
        "states",
        "identity",
        "sites"
    })
    public Operator(
            int id,
            String name,
            OperatorCategory category,
            @Nullable String table,
            SourcePosition position,
            List<Integer> inputIds,
            OutputMode outputMode,
            boolean watermarked,
            int fragmentId,
            AssignmentReason assignmentReason,
            List<Integer> dependentFragmentIds,
            List<State> states,
            OperatorSignature signature,
            @Nullable List<HintSite> hintSites) {
        this.id = id;
        this.name = Objects.requireNonNull(name, "name");
        this.category = Objects.requireNonNull(category, "role");
        this.table = table;
        this.position = Objects.requireNonNull(position, "place");
        this.inputIds = List.copyOf(inputIds);
        this.outputMode = Objects.requireNonNull(outputMode, "output");
        this.watermarked = watermarked;
        this.fragmentId = fragmentId;
        this.assignmentReason = Objects.requireNonNull(assignmentReason, "basis");
        this.dependentFragmentIds = List.copyOf(dependentFragmentIds);
        this.states = List.copyOf(states);
        this.signature = Objects.requireNonNull(signature, "identity");
        this.hintSites = hintSites == null ? List.of() : List.copyOf(hintSites);
    }

    /** Returns the index of this operator in its job's operator list. */
    public int getId() {
        return id;
    }

    /** Returns the name used in Flink's plans, such as {@code GroupAggregate}. */
    public String getName() {
        return name;
    }

    public OperatorCategory getCategory() {
        return category;
    }

    /** Returns the table that the operator reads or writes, or null if there is none. */
    public @Nullable String getTable() {
        return table;
    }

    /**
     * Returns the source position of the operator: its SELECT, a join's last input, or the name of
     * the table that it reads or writes.
     */
    public SourcePosition getPosition() {
        return position;
    }

    /** Returns the IDs of the input operators, which are lower than this operator's ID. */
    public List<Integer> getInputIds() {
        return inputIds;
    }

    public OutputMode getOutputMode() {
        return outputMode;
    }

    public boolean isAppendOnly() {
        return outputMode == OutputMode.APPENDS;
    }

    /** Returns true if every upstream table has watermarks. */
    public boolean isWatermarked() {
        return watermarked;
    }

    public int getFragmentId() {
        return fragmentId;
    }

    public AssignmentReason getAssignmentReason() {
        return assignmentReason;
    }

    /** Returns the IDs of all fragments that depend on this operator, including its own. */
    public List<Integer> getDependentFragmentIds() {
        return dependentFragmentIds;
    }

    /** Returns one state for each input that is stored with a retention. */
    public List<State> getStates() {
        return states;
    }

    /** Returns the retention of each state. */
    public List<Retention> getRetentions() {
        return states.stream().map(State::getRetention).collect(toList());
    }

    /** Returns the number of inputs that have a state with the same index. */
    public int countStatefulInputs() {
        return Math.min(states.size(), inputIds.size());
    }

    public boolean hasStateWithOrigin(State.Origin origin) {
        return states.stream().anyMatch(state -> state.getOrigin() == origin);
    }

    /** Returns true if the operator has state, in a fragment with RETRACT_ON_EXPIRY. */
    public boolean isInRetractingScope() {
        return hasStateWithOrigin(State.Origin.RETRACTING_SCOPE);
    }

    public OperatorSignature getSignature() {
        return signature;
    }

    /** Returns the known hint sites of the query blocks from which the operator is derived. */
    public List<HintSite> getHintSites() {
        return hintSites;
    }

    /** Returns the changes that set {@code retention} at each hint site of this operator. */
    public List<RetentionChange> createScopeChanges(Retention retention, boolean required) {
        return hintSites.stream()
                .map(site -> new RetentionChange(site, null, retention, required))
                .collect(toList());
    }

    /** Returns the hint that sets {@code retention} on this operator, and where to insert it. */
    public String describeHint(Retention retention) {
        String prefix = HintFormatter.formatComment(retention) + " after ";
        switch (category) {
            case SINK:
                return prefix + "the target of the INSERT";
            case NORMALIZER:
                return prefix + "the table's name";
            default:
                return prefix + "its SELECT";
        }
    }

    public boolean hasKind(OperatorKind kind) {
        return kind.getNodeNames().contains(name);
    }

    public boolean hasTrait(OperatorKind.Trait trait) {
        return OperatorKind.findByNodeName(name).filter(kind -> kind.hasTrait(trait)).isPresent();
    }

    /** Returns {@link OperatorKind#emitsForInput}, or true if the operator has no kind. */
    public boolean emitsForInput(int inputIndex) {
        return OperatorKind.findByNodeName(name)
                .map(kind -> kind.emitsForInput(inputIndex))
                .orElse(true);
    }

    /** Returns true if the operator has state that corresponds to no SQL clause. */
    public boolean isAddedByFlink() {
        return !states.isEmpty()
                && (category == OperatorCategory.NORMALIZER
                        || category == OperatorCategory.SINK
                        || hasKind(OperatorKind.LOOKUP_JOIN));
    }

    /** Returns the operator name with its table or, if it has no table, its key. */
    @Override
    public String toString() {
        if (table != null) {
            return (category == OperatorCategory.SINK && !states.isEmpty()
                            ? "SinkMaterializer"
                            : name)
                    + "("
                    + table
                    + ")";
        }
        return states.isEmpty() || states.get(0).getKeyColumns().isEmpty()
                ? name
                : name + "(" + String.join(", ", states.get(0).getKeyColumns()) + ")";
    }
}
