// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class UndeclaredUpdatesCheckTest extends PlanCheckFixture {
    UndeclaredUpdatesCheckTest() {
        super(new UndeclaredUpdatesCheck());
    }

    @Test
    void reportsOnlyTopOneWithUndeclaredUpdates() {
        var rank = job.addOperator("Rank", OperatorCategory.TOP_N, job.addSource("t"));
        assertNoFinding();
        rank.withTraits(0, State.Trait.UNDECLARED_UPDATES);
        assertFinding(2, "Flink plans Rank(k) of t as if it only inserted");
    }
}
