// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;

import io.scopedttl.connector.StorageLocation;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.TableAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/** Jobs that are checked together, with the sinks that write the table of each source. */
public final class Pipeline {
    private final Map<Operator, Job> jobsByOperator = new LinkedHashMap<>();
    private final Map<Operator, List<Operator>> writersBySource = new HashMap<>();
    private final Set<Operator> orderedOperators = new LinkedHashSet<>();

    /** Matches the sources of {@code jobs} with their sinks. */
    public Pipeline(List<Job> jobs) {
        // A job of an init script is planned once for each script, but it is one writer.
        Map<List<Object>, Operator> sinks = new LinkedHashMap<>();
        for (Job job : jobs) {
            for (Operator operator : job.getOperators()) {
                jobsByOperator.put(operator, job);
                if (operator.getCategory() == OperatorCategory.SINK
                        && findTable(operator).isPresent()) {
                    sinks.putIfAbsent(List.of(job.getPosition(), operator.getId()), operator);
                }
            }
        }
        for (Operator operator : jobsByOperator.keySet()) {
            if (operator.getCategory() == OperatorCategory.SOURCE
                    && findTable(operator).isPresent()) {
                linkSource(operator, sinks.values());
            }
        }
        sortOperators();
    }

    /**
     * Links {@code source} to its writers, unless it also reads a topic that none of them writes.
     */
    private void linkSource(Operator source, Collection<Operator> sinks) {
        StorageLocation location = getLocation(source);
        List<Operator> writers =
                sinks.stream()
                        .filter(sink -> location.overlapsLocation(getLocation(sink)))
                        .collect(toList());
        if (location.isCoveredBy(writers.stream().map(this::getLocation).collect(toList()))) {
            writersBySource.put(source, writers);
        }
    }

    /** Sorts the operators topologically. A source in a cycle loses its writers. */
    private void sortOperators() {
        Set<Operator> pending = new LinkedHashSet<>(jobsByOperator.keySet());
        while (!pending.isEmpty()) {
            for (Operator operator : pending) {
                if (orderedOperators.containsAll(getInputs(operator))
                        && orderedOperators.containsAll(getWriters(operator))) {
                    orderedOperators.add(operator);
                }
            }
            if (!pending.removeAll(orderedOperators)) {
                writersBySource.remove(findSourceInCycle(pending));
            }
        }
    }

    /** Follows the dependencies among the blocked {@code operators} until a source recurs. */
    private Operator findSourceInCycle(Set<Operator> operators) {
        Set<Operator> visitedSources = new HashSet<>();
        Operator operator = operators.iterator().next();
        while (getWriters(operator).isEmpty() || visitedSources.add(operator)) {
            operator =
                    Stream.concat(getInputs(operator).stream(), getWriters(operator).stream())
                            .filter(operators::contains)
                            .findFirst()
                            .orElseThrow();
        }
        return operator;
    }

    /** Returns the jobs that write a table which {@code job} reads. */
    public List<Job> findWritingJobs(Job job) {
        return job.getOperators().stream()
                .flatMap(operator -> getWriters(operator).stream())
                .map(this::getJob)
                .collect(toList());
    }

    /** Returns all operators, each after its inputs and writers. */
    Collection<Operator> getOperators() {
        return orderedOperators;
    }

    Job getJob(Operator operator) {
        return Objects.requireNonNull(jobsByOperator.get(operator));
    }

    Operator getInput(Operator operator, int input) {
        return getJob(operator).getInput(operator, input);
    }

    List<Operator> getInputs(Operator operator) {
        return operator.getInputIds().stream()
                .map(getJob(operator).getOperators()::get)
                .collect(toList());
    }

    /** Returns the sinks that write the table of {@code source}; empty if they are unknown. */
    List<Operator> getWriters(Operator source) {
        return writersBySource.getOrDefault(source, List.of());
    }

    Optional<TableAccess> findTable(Operator operator) {
        return getJob(operator).getDataFlow().findTable(operator);
    }

    boolean hasTableTrait(Operator operator, TableAccess.Trait trait) {
        return findTable(operator).filter(table -> table.hasTrait(trait)).isPresent();
    }

    StorageLocation getLocation(Operator operator) {
        return findTable(operator).orElseThrow().getLocation();
    }

    /**
     * Returns true if only the changes of a row in the input of {@code writer} change that row in
     * {@code source}. Otherwise any later row with the same primary key replaces it.
     */
    boolean preservesRows(Operator writer, Operator source) {
        return hasTableTrait(writer, TableAccess.Trait.HAS_PRIMARY_KEY)
                ? hasTableTrait(writer, TableAccess.Trait.UNIQUE_BY_PRIMARY_KEY)
                        && getWriters(source).size() == 1
                : !writer.isAppendOnly();
    }

    /** Returns the deduplication whose rows {@code sink} writes, directly or through lookups. */
    Optional<Operator> findDeduplication(Operator sink) {
        Operator operator = getInput(sink, 0);
        while (operator.getCategory() == OperatorCategory.LOOKUP) {
            operator = getInput(operator, 0);
        }
        OperatorCategory category = operator.getCategory();
        return category == OperatorCategory.DEDUPLICATION || category == OperatorCategory.DISTINCT
                ? Optional.of(operator)
                : Optional.empty();
    }

    /** Returns the horizon that is declared for {@code source}, or else for all of its writers. */
    Optional<Duration> findUpdateHorizon(Operator source) {
        return getJob(source)
                .getDataFlow()
                .findUpdateHorizon(source)
                .or(() ->
                        reduceAll(
                                getWriters(source),
                                writer -> getJob(writer).getDataFlow().findUpdateHorizon(writer),
                                BinaryOperator.maxBy(Comparator.<Duration>naturalOrder())));
    }

    /**
     * Combines the values of {@code operators}; empty if there are none, or if one has no value.
     */
    static <T> Optional<T> reduceAll(
            List<Operator> operators,
            Function<Operator, Optional<T>> getter,
            BinaryOperator<T> combiner) {
        List<Optional<T>> values = operators.stream().map(getter).collect(toList());
        return values.stream().allMatch(Optional::isPresent)
                ? values.stream().flatMap(Optional::stream).reduce(combiner)
                : Optional.empty();
    }
}
