// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static io.scopedttl.report.JobBuilder.atLine;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Builds one operator of a {@link JobBuilder}. Each of its states has the key {@code k}. */
public final class OperatorBuilder {
    private static final class StateBuilder {
        final List<State.Trait> traits = new ArrayList<>();
        State.Origin origin = State.Origin.FRAGMENT;
        Retention retention;
        Integer extendingJoinId;
        FromItem fromItem;
    }

    private final JobBuilder job;
    private final int id;
    private final String name;
    private final OperatorCategory category;
    private final List<Integer> inputIds;
    private final List<StateBuilder> states = new ArrayList<>();
    private final List<Integer> otherFragmentIds = new ArrayList<>();
    private int line;
    private int fragmentId;
    private String table;
    private Operator.OutputMode outputMode = Operator.OutputMode.UPDATES;
    private Operator.AssignmentReason assignmentReason = Operator.AssignmentReason.INHERITED;
    private List<String> operatorIds;
    private List<String> successorIds;
    private List<String> writerIds;
    private String logic = "logic";
    private StateSchema schema;

    OperatorBuilder(
            JobBuilder job,
            int id,
            String name,
            OperatorCategory category,
            List<OperatorBuilder> inputs) {
        this.job = job;
        this.id = id;
        this.name = name;
        this.category = category;
        line = id + 1;
        inputIds = inputs.stream().map(input -> input.id).toList();
        inputs.forEach(_ -> states.add(new StateBuilder()));
        operatorIds = inputs.isEmpty() ? List.of() : List.of("id" + id);
        schema =
                inputs.isEmpty()
                        ? null
                        : new StateSchema("key", Map.of("state", "type"), 1, 128, null);
    }

    /** Puts the operator in a new scope with {@code retention}. */
    public OperatorBuilder withHint(String retention) {
        fragmentId = job.addScope(retention, line);
        return withAssignmentReason(Operator.AssignmentReason.OWN);
    }

    public OperatorBuilder withAssignmentReason(Operator.AssignmentReason reason) {
        assignmentReason = reason;
        return this;
    }

    public OperatorBuilder withDependentFragment(int otherFragmentId) {
        otherFragmentIds.add(otherFragmentId);
        return withAssignmentReason(Operator.AssignmentReason.SHARED);
    }

    public OperatorBuilder withLine(int newLine) {
        line = newLine;
        return this;
    }

    public OperatorBuilder withTable(String newTable) {
        table = newTable;
        return this;
    }

    public OperatorBuilder withOutput(Operator.OutputMode mode) {
        outputMode = mode;
        return this;
    }

    public OperatorBuilder withoutState() {
        states.clear();
        return withOperatorIds().withSchema(null);
    }

    public OperatorBuilder withTraits(int input, State.Trait... traits) {
        states.get(input).traits.addAll(List.of(traits));
        return this;
    }

    /** Replaces the fragment's retention for {@code input}. */
    public OperatorBuilder withOrigin(int input, State.Origin origin, String retention) {
        states.get(input).origin = origin;
        states.get(input).retention = Retention.parse(retention);
        return this;
    }

    public OperatorBuilder withExtension(int joinId, State.Origin origin, String retention) {
        states.getFirst().extendingJoinId = joinId;
        return withOrigin(0, origin, retention);
    }

    public OperatorBuilder withAlias(int input, String alias) {
        states.get(input).fromItem =
                new FromItem(atLine(line), alias, new HintSite(atLine(line), null));
        return this;
    }

    public OperatorBuilder withOperatorIds(String... ids) {
        operatorIds = List.of(ids);
        return this;
    }

    public OperatorBuilder withStatelessSuccessor(String operatorId) {
        successorIds = List.of(operatorId);
        return this;
    }

    public OperatorBuilder withWriter(String operatorId) {
        writerIds = List.of(operatorId);
        return this;
    }

    /** Sets the layout, logic and semantic digests. */
    public OperatorBuilder withLogic(String digest) {
        logic = digest;
        return this;
    }

    public OperatorBuilder withSchema(StateSchema newSchema) {
        schema = newSchema;
        return this;
    }

    Operator buildOperator() {
        List<Integer> dependentFragmentIds =
                Stream.concat(Stream.of(fragmentId), otherFragmentIds.stream()).toList();
        OperatorSignature signature =
                new OperatorSignature(
                        operatorIds, logic, logic, schema, logic, successorIds, writerIds);
        return new Operator(
                id,
                name,
                category,
                table,
                atLine(line),
                inputIds,
                outputMode,
                true,
                fragmentId,
                assignmentReason,
                dependentFragmentIds,
                states.stream().map(this::buildState).toList(),
                signature,
                states.isEmpty() ? null : List.of(new HintSite(atLine(line), null)));
    }

    private State buildState(StateBuilder state) {
        Retention retention =
                Objects.requireNonNullElse(
                        state.retention, job.fragments.get(fragmentId).getRetention());
        return new State(
                List.of("k"),
                retention,
                state.origin,
                state.traits,
                state.extendingJoinId,
                state.fromItem);
    }
}
