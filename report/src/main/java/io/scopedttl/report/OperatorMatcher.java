// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * Matches the operators of a plan with those of another plan. There is one method for each relation
 * between the two plans, because each preserves different properties of an operator.
 */
public final class OperatorMatcher {
    private OperatorMatcher() {}

    /**
     * Matches the stateful operators of two versions of a job, applying the most reliable criterion
     * first.
     */
    static ListMatcher<Operator, Operator> matchStatefulOperators(Job oldJob, Job newJob) {
        BiPredicate<Operator, Operator> sameSemantics = OperatorMatcher::hasSameSemantics;
        BiPredicate<Operator, Operator> sameIds =
                ListMatcher.haveEqualKeys(OperatorMatcher::getOperatorIds);
        return new ListMatcher<>(oldJob.getStatefulOperators(), newJob.getStatefulOperators())
                .matchBy(sameSemantics.and(sameIds))
                .matchBy(sameSemantics.and(ListMatcher.haveEqualKeys(Operator::getRetentions)))
                .matchBy(sameSemantics)
                .matchBy(ListMatcher.haveEqualKeys(Operator::toString))
                .matchBy(sameIds.and(ListMatcher.haveEqualKeys(Operator::getName)));
    }

    /**
     * Maps each operator of {@code oldJob} to the operator of {@code newJob} that has the same
     * ordinal among the operators with the same name and table.
     */
    static Map<Operator, Operator> matchByNameAndTable(Job oldJob, Job newJob) {
        return new ListMatcher<>(oldJob.getOperators(), newJob.getOperators())
                .matchBy(OperatorMatcher::hasSameNameAndTable)
                .getPairs();
    }

    /**
     * Returns the operator of {@code newJob} that restores the state which {@code operator} saved
     * under {@code operatorId}. Tables that are read from the same DataStream share its source's
     * ID, so an operator with the same name and table is preferred.
     */
    static Optional<Operator> findRestoringOperator(
            Operator operator, String operatorId, Job newJob) {
        List<Operator> candidates =
                newJob.getOperators().stream()
                        .filter(candidate -> getOperatorIds(candidate).contains(operatorId))
                        .collect(toList());
        return candidates.stream()
                .filter(candidate -> hasSameNameAndTable(operator, candidate))
                .findFirst()
                .or(() -> candidates.stream().findFirst());
    }

    /**
     * Returns the operators of {@code editedJob} that replace {@code operator} after edits of
     * hints. They are matched by source position instead of ID, because an edit can split a shared
     * operator.
     */
    public static List<Operator> findEditedOperators(Operator operator, Job editedJob) {
        return editedJob.getOperators().stream()
                .filter(candidate -> candidate.getPosition().equals(operator.getPosition()))
                .filter(candidate -> getLogicDigest(candidate).equals(getLogicDigest(operator)))
                .filter(candidate -> candidate.getStates().size() == operator.getStates().size())
                .collect(toList());
    }

    /**
     * Matches {@code planned} operators with the {@code running} operators that have the same logic
     * digest.
     *
     * @param finishedOperatorIds the IDs of operators that have reached end of input; they are
     *     absent from {@code running}, and do not count as unmatched
     */
    public static <T> ListMatcher<Operator, T> matchRunningOperators(
            List<Operator> planned,
            List<T> running,
            Function<T, String> operatorIdGetter,
            Function<T, String> logicDigestGetter,
            Set<String> finishedOperatorIds) {
        BiPredicate<Operator, T> sameLogic =
                (operator, other) ->
                        getLogicDigest(operator).equals(logicDigestGetter.apply(other));
        BiPredicate<Operator, T> sameId =
                (operator, other) ->
                        getOperatorIds(operator).contains(operatorIdGetter.apply(other));
        ListMatcher<Operator, T> matcher =
                new ListMatcher<>(planned, running).matchBy(sameLogic.and(sameId));
        matcher.excludeLeft(
                operator -> !Collections.disjoint(getOperatorIds(operator), finishedOperatorIds));
        // A real connector can have different operators than its stub, which changes the operator
        // IDs. A unique logic digest is then sufficient.
        List<String> remainingDigests =
                matcher.getUnmatchedRight().stream().map(logicDigestGetter).collect(toList());
        BiPredicate<Operator, T> uniqueLogic =
                (operator, other) ->
                        Collections.frequency(remainingDigests, logicDigestGetter.apply(other))
                                == 1;
        return matcher.matchBy(sameLogic.and(uniqueLogic));
    }

    static boolean hasSameNameAndTable(Operator first, Operator second) {
        return first.getName().equals(second.getName())
                && Objects.equals(first.getTable(), second.getTable());
    }

    private static boolean hasSameSemantics(Operator first, Operator second) {
        String semanticDigest = first.getSignature().getSemanticDigest();
        if (semanticDigest != null
                && semanticDigest.equals(second.getSignature().getSemanticDigest())
                && hasSameNameAndTable(first, second)) {
            return true;
        }
        return first.toString().equals(second.toString())
                && getLogicDigest(first).equals(getLogicDigest(second));
    }

    private static List<String> getOperatorIds(Operator operator) {
        return operator.getSignature().getOperatorIds();
    }

    private static String getLogicDigest(Operator operator) {
        return operator.getSignature().getLogicDigest();
    }
}
