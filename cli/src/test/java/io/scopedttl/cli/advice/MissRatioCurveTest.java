// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.getCandidateIndex;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Job;
import io.scopedttl.runtime.Retention;
import io.scopedttl.usage.InputStateStats;
import io.scopedttl.usage.OperatorStateStats;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class MissRatioCurveTest {

    private final OperatorStateStats stats = createStats("1d");
    private final InputStateStats input = stats.parts.getFirst();

    @Test
    void testsRetentionsUpToThirdOfObservationTime() {
        assertThat(createCurve().findLongestTested().orElseThrow().retention).hasToString("1h");
        stats.watchedMs--;
        assertThat(createCurve().findLongestTested().orElseThrow().retention).hasToString("45min");
    }

    @Test
    void allowsMissRatioUpToMaximum() {
        input.missed[getCandidateIndex("10min")] = 3;
        assertThat(findShortestSufficient()).contains("10min");
        input.missed[getCandidateIndex("10min")] = 4;
        assertThat(findShortestSufficient()).contains("15min");
    }

    @Test
    void requiresAllLongerTestedRetentionsToBeSufficient() {
        input.missed[getCandidateIndex("2h")] = 4;
        assertThat(findShortestSufficient()).contains("10min");
        input.missed[getCandidateIndex("30min")] = 4;
        assertThat(findShortestSufficient()).contains("45min");
    }

    @Test
    void requiresSampleSizeByRuleOfThree() {
        assertThat(MissRatioCurve.getRequiredSampleSize(0.001)).isEqualTo(3_000);
        assertThat(findShortestSufficient()).isPresent();
        input.returnsSeen--;
        assertThat(findShortestSufficient()).isEmpty();
    }

    @Test
    void rejectsRetentionThatDropsEntriesWithUnmeasuredReads() {
        input.heldEntries[getCandidateIndex("10min")] = 50;
        assertThat(findShortestSufficient()).contains("10min");
        input.readsAll = true;
        assertThat(findShortestSufficient()).contains("15min");
    }

    @Test
    void countsStrictlyShorterCandidates() {
        assertThat(createCurve().countShorterCandidates(Retention.parse("3s"))).isEqualTo(2);
        assertThat(createCurve().countShorterCandidates(Retention.parse("4s"))).isEqualTo(3);
    }

    @Test
    void rejectsEstimateWithWideConfidenceInterval() {
        input.returns = 30_000;
        input.missed[getCandidateIndex("10min")] = 20;
        assertThat(findShortestSufficient()).contains("15min");
        input.returnsSeen = 20_000;
        assertThat(findShortestSufficient()).contains("10min");
    }

    @Test
    void usesStoredTimestampsUpToThirdOfRetention() {
        input.stored.returns = 3_000;
        input.stored.returnsSeen = 3_000;
        input.stored.missed = input.missed;
        input.returnsSeen = 10;
        input.retentionMs = 1_800_000;
        assertThat(findShortestSufficient()).contains("10min");
        input.retentionMs--;
        assertThat(findShortestSufficient()).isEmpty();
    }

    private Optional<String> findShortestSufficient() {
        return createCurve().findShortestSufficient(0.001).map(point -> point.retention.toString());
    }

    private MissRatioCurve createCurve() {
        Job job = createAggregateJob("1d");
        return new MissRatioCurve(
                MeasuredState.listStates(measureJob(job, stats), job.getOperators().getLast()),
                0.001);
    }
}
