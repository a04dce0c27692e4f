// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class UnnamedInputCheckTest extends PlanCheckFixture {
    UnnamedInputCheckTest() {
        super(new UnnamedInputCheck());
    }

    private final OperatorBuilder join =
            job.addJoin(job.addSource("a"), job.addSource("b"), job.addSource("c"))
                    .withOrigin(0, State.Origin.KEYED_HINT, "1h");

    @Test
    void requestsJobRetentionOrOneDayForUnnamedInputs() {
        join.withOrigin(1, State.Origin.UNNAMED_INPUT, "never")
                .withOrigin(2, State.Origin.UNNAMED_INPUT, "never");
        assertFinding(4, "keeps input 2 and 3 for ever", "request 1d on line 4");
        job.withJobTtl("3h");
        assertFinding(
                4, "Give the others a duration: STATE_TTL('1d', 'a' = …)", "request 3h on line 4");
    }

    @Test
    void ignoresInputsWithScopeRetention() {
        join.withHint("2h");
        assertNoFinding();
    }
}
