// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Finding;
import io.scopedttl.report.JobBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class CheckRunnerTest {
    private final JobBuilder job = new JobBuilder();

    @Test
    void ordersFindingsByInputsThenFragmentsThenOperators() {
        var source = job.addSource("t").withHint("1h");
        var producer =
                job.addAggregate(source)
                        .withHint("1h")
                        .withTraits(
                                0,
                                State.Trait.UNDECLARED_UPDATES,
                                State.Trait.REPLAYED,
                                State.Trait.CAN_USE_EVENT_TIME);
        job.addJoin(producer, source).withOrigin(1, State.Origin.UNNAMED_INPUT, "never");
        assertThat(CheckRunner.checkJob(job.buildJob()))
                .extracting(Finding::getCode)
                .containsExactly(
                        "counted-twice",
                        "stateless-scope",
                        "undeclared-updates",
                        "wall-clock-replay",
                        "unnamed-input",
                        "unbounded-state");
    }

    @Test
    void skipsPartialAggregates() {
        job.addOperator(
                "IncrementalGroupAggregate",
                OperatorCategory.PARTIAL_AGGREGATE,
                job.addSource("t"));
        assertThat(CheckRunner.checkJob(job.buildJob())).isEmpty();
    }
}
