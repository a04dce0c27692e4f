// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Finding;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnboundedStateCheckTest extends PlanCheckFixture {
    UnboundedStateCheckTest() {
        super(new UnboundedStateCheck());
    }

    @Test
    void requestsOneDayForStateWithDefaultRetention() {
        job.addAggregate(job.addSource("t")).withTraits(0, State.Trait.CAN_USE_EVENT_TIME);
        assertFinding(
                2,
                "Write /*+ STATE_TTL('1d') */ after its SELECT, with EVENT_TIME if",
                "request 1d on line 2");
    }

    @Test
    void requestsNeverIfInputCanRetractAtAnyTime() {
        job.addSink("out", job.addChangelogSource("t"));
        Finding finding =
                assertFinding(
                        2,
                        "/*+ STATE_TTL('0') */ after the target of the INSERT",
                        "request never on line 2");
        assertThat(finding.message()).startsWith("SinkMaterializer(out), which Flink adds,");
    }

    @Test
    void ignoresExplicitNever() {
        job.withJobTtl("never").addAggregate(job.addSource("t"));
        assertNoFinding();
    }

    @ParameterizedTest
    @CsvSource({"BOUNDED", "FINITE"})
    void ignoresStateThatCannotGrow(State.Trait trait) {
        job.addAggregate(job.addSource("t")).withTraits(0, trait);
        assertNoFinding();
    }

    @Test
    void warnsAboutDefaultDurationOnlyIfEditsWriteIt() {
        job.addAggregate(job.addSource("t"));
        Finding finding = runCheck().getFirst();
        assertThat(check.getSuggestionForEdits(finding, List.of(Retention.parse("1d EVENT_TIME"))))
                .startsWith("A day is a guess");
        assertThat(check.getSuggestionForEdits(finding, List.of(Retention.parse("2d")))).isNull();
    }
}
