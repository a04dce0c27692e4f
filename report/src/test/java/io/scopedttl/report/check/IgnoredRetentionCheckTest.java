// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class IgnoredRetentionCheckTest extends PlanCheckFixture {
    IgnoredRetentionCheckTest() {
        super(new IgnoredRetentionCheck());
    }

    private final OperatorBuilder source = job.withJobTtl("1h").addSource("t");

    @Test
    void requestsHintOnlyIfRetentionIsIgnored() {
        var aggregate = job.addAggregate(source);
        assertNoFinding();
        aggregate.withOrigin(0, State.Origin.IGNORED, "never");
        assertFinding(2, "under 'table.exec.async-state.enabled'", "request 1h on line 2");
    }

    @Test
    void namesMaterializeStrategyForSink() {
        job.addSink("out", source).withOrigin(0, State.Origin.IGNORED, "never");
        assertFinding(2, "Set that to 'LEGACY'");
    }

    @Test
    void namesFlinkVersionForLookupJoin() {
        job.addOperator("LookupJoin", OperatorCategory.LOOKUP, source)
                .withOrigin(0, State.Origin.IGNORED, "never");
        assertFinding(2, "ignores its retention before release 2.2");
    }
}
