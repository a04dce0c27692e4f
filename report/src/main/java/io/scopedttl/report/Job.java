// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.release.SupportedFlinkVersions;
import java.beans.ConstructorProperties;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The planned job of one statement or statement set. */
public final class Job {
    private static final int MAX_LISTED_TABLES = 3;

    @JsonProperty("place")
    private final SourcePosition position;

    @JsonProperty("batch")
    private final boolean batch;

    @JsonProperty("fragments")
    private final List<Fragment> fragments;

    @JsonProperty("operators")
    private final List<Operator> operators;

    @JsonProperty("release")
    private final @Nullable String flinkVersion;

    @JsonProperty("backend")
    private final @Nullable String backend;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("waivers")
    private final List<Suppression> suppressions;

    private final transient DataFlow dataFlow;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("connectorStates")
    private final List<ConnectorState> connectorStates;

    /** Creates a job whose connectors have no state of their own. */
    public Job(
            SourcePosition position,
            boolean batch,
            List<Fragment> fragments,
            List<Operator> operators,
            @Nullable String flinkVersion,
            @Nullable String backend,
            @Nullable List<Suppression> suppressions) {
        this(position, batch, fragments, operators, flinkVersion, backend, suppressions, null);
    }

    @ConstructorProperties({
        "place",
        "batch",
        "fragments",
        "operators",
        "release",
        "backend",
        "waivers",
        "connectorStates"
    })
    public Job(
            SourcePosition position,
            boolean batch,
            List<Fragment> fragments,
            List<Operator> operators,
            @Nullable String flinkVersion,
            @Nullable String backend,
            @Nullable List<Suppression> suppressions,
            @Nullable List<ConnectorState> connectorStates) {
        this(
                position,
                batch,
                fragments,
                operators,
                flinkVersion,
                backend,
                suppressions,
                connectorStates,
                DataFlow.UNKNOWN);
    }

    private Job(
            SourcePosition position,
            boolean batch,
            List<Fragment> fragments,
            List<Operator> operators,
            @Nullable String flinkVersion,
            @Nullable String backend,
            @Nullable List<Suppression> suppressions,
            @Nullable List<ConnectorState> connectorStates,
            DataFlow dataFlow) {
        this.dataFlow = dataFlow;
        this.position = Objects.requireNonNull(position, "place");
        this.batch = batch;
        this.fragments = List.copyOf(fragments);
        this.operators = List.copyOf(operators);
        this.flinkVersion = flinkVersion;
        this.backend = backend;
        this.suppressions = suppressions == null ? List.of() : List.copyOf(suppressions);
        this.connectorStates = connectorStates == null ? List.of() : List.copyOf(connectorStates);
    }

    /**
     * Creates a batch job. It has no fragments or operators, because batch mode retains no idle
     * state.
     */
    public static Job createBatchJob(SourcePosition position) {
        return new Job(
                position,
                true,
                List.of(),
                List.of(),
                SupportedFlinkVersions.getCurrentVersion(),
                null,
                null);
    }

    /**
     * Returns the Flink version that planned the job, or null if a saved report lacks this field.
     */
    public @Nullable String getFlinkVersion() {
        return flinkVersion;
    }

    /**
     * Returns {@code hashmap}, {@code rocksdb}, {@code forst} or the class name of another state
     * backend. Returns null for a batch job, or if a saved report lacks this field.
     */
    public @Nullable String getBackend() {
        return backend;
    }

    /** Returns a copy with the {@code additional} suppressions appended. */
    public Job withSuppressions(List<Suppression> additional) {
        List<Suppression> combined = new ArrayList<>(suppressions);
        combined.addAll(additional);
        return new Job(
                position,
                batch,
                fragments,
                operators,
                flinkVersion,
                backend,
                combined,
                connectorStates,
                dataFlow);
    }

    public Job withDataFlow(DataFlow newDataFlow) {
        return new Job(
                position,
                batch,
                fragments,
                operators,
                flinkVersion,
                backend,
                suppressions,
                connectorStates,
                newDataFlow);
    }

    public DataFlow getDataFlow() {
        return dataFlow;
    }

    public boolean isSuppressed(Finding finding) {
        return isSuppressed(finding.getCheck(), finding.getPosition());
    }

    /** Returns true if a finding of {@code check} at {@code position} would be suppressed. */
    public boolean isSuppressed(Check check, SourcePosition position) {
        return suppressions.stream()
                .anyMatch(suppression -> suppression.matchesFinding(check, position));
    }

    /**
     * Returns the source tables upstream of the given {@code input} of {@code operator}, from left
     * to right.
     */
    public List<String> findInputTables(Operator operator, int input) {
        Set<Operator> visited = new HashSet<>();
        Set<String> tables = new LinkedHashSet<>();
        Deque<Operator> pending = new ArrayDeque<>(List.of(getInput(operator, input)));
        while (!pending.isEmpty()) {
            Operator next = pending.pop();
            if (visited.add(next)) {
                Optional.ofNullable(next.getTable()).ifPresent(tables::add);
                for (int i = next.getInputIds().size() - 1; i >= 0; i--) {
                    pending.push(getInput(next, i));
                }
            }
        }
        return List.copyOf(tables);
    }

    /**
     * Returns the display name of the state at index {@code state}: the operator name and the
     * source tables of that state.
     */
    public String formatStateName(Operator operator, int state) {
        if (operator.getTable() != null) {
            return operator.toString();
        }
        return operator.getName()
                + (operator.getStates().size() > 1 ? ", input " + (state + 1) : "")
                + formatTableSuffix(
                        operator, input -> operator.getStates().size() == 1 || input == state);
    }

    /** Returns the name of {@code operator} in a finding: with its key and its source tables. */
    public String formatOperatorName(Operator operator) {
        return operator
                + (operator.getTable() == null ? formatTableSuffix(operator, input -> true) : "");
    }

    /**
     * Returns " of " and the source tables of the selected inputs, or nothing if they have none.
     */
    public String formatTableSuffix(Operator operator, IntPredicate inputFilter) {
        List<String> tables =
                IntStream.range(0, operator.getInputIds().size())
                        .filter(inputFilter)
                        .boxed()
                        .flatMap(input -> findInputTables(operator, input).stream())
                        .distinct()
                        .collect(toList());
        String tableList =
                tables.size() > MAX_LISTED_TABLES
                        ? tables.get(0) + " and " + (tables.size() - 1) + " more"
                        : String.join(", ", tables);
        return tables.isEmpty() ? "" : " of " + tableList;
    }

    public SourcePosition getPosition() {
        return position;
    }

    /**
     * Returns the name of the job's script file without its directory, or an empty string if the
     * job has no file.
     */
    public String getScriptName() {
        return FilenameUtils.getName(StringUtils.defaultString(position.getFile()));
    }

    /** Returns the state that the connectors of the job's sinks maintain themselves. */
    public List<ConnectorState> getConnectorStates() {
        return connectorStates;
    }

    public boolean isBatch() {
        return batch;
    }

    public List<Fragment> getFragments() {
        return fragments;
    }

    /** Returns the operators in topological order, inputs first. */
    public List<Operator> getOperators() {
        return operators;
    }

    /** Returns true if a hint or the Table API sets the retention of any fragment. */
    public boolean hasScope() {
        return fragments.stream().anyMatch(Fragment::isScope);
    }

    public Fragment getFragment(Operator operator) {
        return fragments.get(operator.getFragmentId());
    }

    public Operator getInput(Operator operator, int input) {
        return operators.get(operator.getInputIds().get(input));
    }

    /** Returns the operators that have state with a retention. */
    public List<Operator> getStatefulOperators() {
        return operators.stream()
                .filter(operator -> !operator.getStates().isEmpty())
                .collect(toList());
    }

    /** Returns the operators of {@code fragment} that have state with a retention. */
    public List<Operator> getStatefulOperators(Fragment fragment) {
        return getStatefulOperators().stream()
                .filter(operator -> operator.getFragmentId() == fragment.getId())
                .collect(toList());
    }

    /** Returns the tables that the job writes; empty for a query. */
    public List<String> getSinkTables() {
        return operators.stream()
                .filter(operator -> operator.getCategory() == OperatorCategory.SINK)
                .map(Operator::getTable)
                .filter(Objects::nonNull)
                .distinct()
                .collect(toList());
    }

    @Override
    public String toString() {
        List<String> sinks = getSinkTables();
        return sinks.isEmpty()
                ? (batch ? "batch job" : "query")
                : "insert into " + String.join(", ", sinks);
    }
}
