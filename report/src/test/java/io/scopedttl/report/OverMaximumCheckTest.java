// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OverMaximumCheckTest {
    private final JobBuilder job = new JobBuilder();

    @Test
    void overridesLongerRetentionAndKeepsItsOptions() {
        job.addAggregate(job.addSource("t")).withHint("25h EVENT_TIME");
        Finding finding = findViolations().getFirst();
        assertThat(finding.message())
                .contains("25h EVENT_TIME (hint at job.sql:2:8)", "maximum of 1d");
        assertThat(RecordingFixBuilder.recordFix(finding))
                .containsExactly("override 1d EVENT_TIME on line 2");
        assertThat(finding.getCheck().canFixByDisablingExpiry(finding)).isFalse();
    }

    @Test
    void overridesOnlyLongerKeyedInput() {
        job.addJoin(job.addSource("a"), job.addSource("b"))
                .withHint("1d")
                .withOrigin(1, State.Origin.KEYED_HINT, "2d")
                .withAlias(1, "b");
        assertThat(findViolations())
                .flatMap(RecordingFixBuilder::recordFix)
                .containsExactly("override 1d for b on line 3");
    }

    @Test
    void ignoresBoundedStateOnlyWithDefaultRetention() {
        job.addAggregate(job.addSource("t")).withTraits(0, State.Trait.BOUNDED);
        assertThat(findViolations()).isEmpty();
        job.withJobTtl("never");
        assertThat(findViolations()).hasSize(1);
    }

    private List<Finding> findViolations() {
        return job.buildReport().withMaximum(Duration.ofDays(1)).findings();
    }
}
