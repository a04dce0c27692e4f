// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatelessScopeCheckTest extends PlanCheckFixture {
    StatelessScopeCheckTest() {
        super(new StatelessScopeCheck());
    }

    @Test
    void removesHintWithoutState() {
        job.addSource("t").withHint("1h");
        assertFinding(1, "This hint covers no idle state", "remove scope on line 1");
    }

    @Test
    void ignoresScopeThatDependsOnSharedState() {
        job.addAggregate(job.addSource("t"))
                .withHint("2h")
                .withDependentFragment(job.addScope("1h", 9));
        assertNoFinding();
    }

    @Test
    void reportsOnlyHintsWithoutFragment() {
        job.addAggregate(job.addSource("t")).withHint("1h");
        Job planned = job.buildJob();
        List<SourcePosition> hints =
                List.of(planned.getFragments().get(1).getPosition(), atLine(9));
        assertThat(new StatelessScopeCheck().checkUnplannedHints(planned, hints))
                .extracting(Finding::getPosition)
                .containsExactly(atLine(9));
    }
}
