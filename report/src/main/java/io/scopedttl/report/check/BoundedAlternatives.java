// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FindingContext;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Describes the changes to a query that would bound state which a fix keeps for ever. */
final class BoundedAlternatives {
    private BoundedAlternatives() {}

    /**
     * Returns {@code finding} with its alternatives, which its suggestion names if it requests
     * never.
     */
    static Finding addAlternatives(CheckContext context, Finding finding) {
        Operator operator = finding.findContext().map(FindingContext::getOperator).orElse(null);
        if (operator == null || !affectsGrowingState(finding, operator)) {
            return finding;
        }
        List<String> sentences = describeAlternatives(context, operator);
        Finding described = finding.withBoundedAlternatives(sentences);
        return finding.requestsNoExpiry()
                ? described.withSuggestion(
                        finding.getSuggestion() + ". " + String.join(". ", sentences),
                        finding.getRetentionChanges())
                : described;
    }

    private static boolean affectsGrowingState(Finding finding, Operator operator) {
        return operator.getStates().stream()
                .filter(State::canGrow)
                .anyMatch(state ->
                        finding.getRetentionChanges().stream()
                                .anyMatch(change ->
                                        change.getAlias() == null
                                                || state.findAlias()
                                                        .filter(alias ->
                                                                alias.equals(change.getAlias()))
                                                        .isPresent()));
    }

    private static List<String> describeAlternatives(CheckContext context, Operator operator) {
        List<String> sentences = new ArrayList<>(List.of("'0' leaves the state unbounded"));
        if (operator.hasKind(OperatorKind.TEMPORAL_JOIN)) {
            sentences.add("A lookup join stores no row of the table");
            if (context.findOperatorsAtSameSite(operator).stream()
                    .anyMatch(ChangeBounds::isGrouping)) {
                sentences.add(
                        "Move the temporal join to a subquery, so that the rest of its SELECT can have a duration");
            }
            return sentences;
        }
        findTablesWithoutHorizon(context, operator)
                .forEach(table ->
                        sentences.add(
                                "If the rows of "
                                        + table
                                        + " stop changing, declare when with \"-- scoped-ttl: update-horizon DURATION\" on its CREATE TABLE"));
        if (operator.getCategory() == OperatorCategory.JOIN || feedsJoin(context, operator)) {
            sentences.add(
                    "In place of a regular join, a lookup join (FOR SYSTEM_TIME AS OF) stores no rows, a temporal join only its table, and an interval or window join only recent rows");
        } else if (ChangeBounds.isGrouping(operator) || sentences.size() == 1) {
            sentences.add(
                    "A window, or a period such as a day in the key, bounds an aggregate, a Top-N or a deduplication");
        }
        return sentences;
    }

    /** Returns the tables whose changes can reach {@code operator} at any time. */
    private static List<String> findTablesWithoutHorizon(CheckContext context, Operator operator) {
        Set<Operator> visited = new HashSet<>();
        Set<String> tables = new TreeSet<>();
        Deque<Operator> pending = new ArrayDeque<>(List.of(operator));
        while (!pending.isEmpty()) {
            Operator consumer = pending.remove();
            boolean readsVersions = consumer.getCategory() == OperatorCategory.DEDUPLICATION;
            for (int index = 0; index < consumer.getInputIds().size(); index++) {
                Operator input = context.pipeline.getInput(consumer, index);
                boolean canChange = !input.isAppendOnly() && consumer.emitsForInput(index);
                if (input.getCategory() == OperatorCategory.SOURCE) {
                    if ((canChange || readsVersions)
                            && context.bounds.findRowSpan(input).isEmpty()
                            && context.pipeline.findUpdateHorizon(input).isEmpty()) {
                        Optional.ofNullable(input.getTable()).ifPresent(tables::add);
                    }
                } else if (canChange && visited.add(input)) {
                    pending.add(input);
                }
            }
        }
        return List.copyOf(tables);
    }

    private static boolean feedsJoin(CheckContext context, Operator operator) {
        return context.pipeline.getJob(operator).getOperators().stream()
                .anyMatch(consumer ->
                        consumer.getCategory() == OperatorCategory.JOIN
                                && consumer.getInputIds().contains(operator.getId()));
    }
}
