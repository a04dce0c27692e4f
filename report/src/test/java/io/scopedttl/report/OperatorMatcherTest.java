// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OperatorMatcherTest {
    private record RunningOperator(String id, String logic) {}

    @Test
    void prefersEqualSemanticsToEqualOperatorId() {
        var matches =
                OperatorMatcher.matchStatefulOperators(createJob("a", "b"), createJob("b", "a"));
        assertThat(matches.getPairs().keySet()).extracting(Operator::getId).containsExactly(1, 2);
        assertThat(matches.getPairs().values()).extracting(Operator::getId).containsExactly(2, 1);
    }

    @Test
    void matchesSameNameAndTableByOrdinal() {
        assertThat(
                        OperatorMatcher.matchByNameAndTable(createJob("a", "b"), createJob("b"))
                                .keySet())
                .extracting(Operator::getId)
                .containsExactly(0, 1);
    }

    @Test
    void findsEditedOperatorOnlyWithSamePositionAndLogic() {
        Operator original = createJob("a").getOperators().get(1);
        assertThat(OperatorMatcher.findEditedOperators(original, createJob("a", "a")))
                .extracting(Operator::getId)
                .containsExactly(1);
        assertThat(OperatorMatcher.findEditedOperators(original, createJob("b"))).isEmpty();
    }

    @Test
    void matchesRunningOperatorWithOtherIdOnlyIfItsLogicIsUnique() {
        RunningOperator first = new RunningOperator("x", "a");
        assertThat(matchRunning(Set.of(), first).getPairs().values()).containsExactly(first);
        assertThat(matchRunning(Set.of(), first, new RunningOperator("y", "a")).getPairs())
                .isEmpty();
        assertThat(
                        matchRunning(Set.of(), first, new RunningOperator("id1", "a"))
                                .getUnmatchedRight())
                .containsExactly(first);
    }

    @Test
    void excludesFinishedOperators() {
        assertThat(matchRunning(Set.of("id1")).getUnmatchedLeft()).isEmpty();
        assertThat(matchRunning(Set.of()).getUnmatchedLeft()).hasSize(1);
    }

    private static ListMatcher<Operator, RunningOperator> matchRunning(
            Set<String> finishedIds, RunningOperator... running) {
        return OperatorMatcher.matchRunningOperators(
                createJob("a").getStatefulOperators(),
                List.of(running),
                RunningOperator::id,
                RunningOperator::logic,
                finishedIds);
    }

    private static Job createJob(String... logicDigests) {
        JobBuilder job = new JobBuilder();
        var source = job.addSource("t");
        for (String digest : logicDigests) {
            job.addAggregate(source).withLogic(digest);
        }
        return job.buildJob();
    }
}
