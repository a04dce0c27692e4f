// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WallClockReplayCheckTest extends PlanCheckFixture {
    WallClockReplayCheckTest() {
        super(new WallClockReplayCheck());
    }

    private final OperatorBuilder aggregate =
            job.addAggregate(job.addSource("t")).withTraits(0, State.Trait.CAN_USE_EVENT_TIME);

    @Test
    void requiresEventTimeOnlyInReplay() {
        aggregate.withHint("1h");
        assertNoFinding();
        aggregate.withTraits(0, State.Trait.REPLAYED);
        assertFinding(
                2, "Write /*+ STATE_TTL('1h', EVENT_TIME) */", "require 1h EVENT_TIME on line 2");
    }

    @ParameterizedTest
    @CsvSource({"never", "1h EVENT_TIME"})
    void ignoresRetentionThatIsIndependentOfProcessingTime(String retention) {
        aggregate.withHint(retention).withTraits(0, State.Trait.REPLAYED);
        assertNoFinding();
    }
}
