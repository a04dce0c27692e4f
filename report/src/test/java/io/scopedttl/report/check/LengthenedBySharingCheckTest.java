// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import org.junit.jupiter.api.Test;

class LengthenedBySharingCheckTest extends PlanCheckFixture {
    LengthenedBySharingCheckTest() {
        super(new LengthenedBySharingCheck());
    }

    @Test
    void reportsShorterHint() {
        job.addAggregate(job.addSource("t"))
                .withHint("2h")
                .withDependentFragment(job.addScope("1h", 9));
        assertFinding(
                9,
                "has the retention 2h and not 1h, as it also serves the hint at job.sql:2:8",
                "require 2h on line 2");
    }

    @Test
    void namesJobIfItsRetentionIsLongest() {
        job.addAggregate(job.addSource("t")).withDependentFragment(job.addScope("1h", 9));
        assertFinding(9, "serves the rest of the job", "require never on line 2");
    }

    @Test
    void ignoresEqualRetentions() {
        job.addAggregate(job.addSource("t"))
                .withHint("1h")
                .withDependentFragment(job.addScope("1h", 9));
        assertNoFinding();
    }
}
