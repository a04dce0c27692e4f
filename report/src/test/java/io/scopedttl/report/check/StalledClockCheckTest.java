// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class StalledClockCheckTest extends PlanCheckFixture {
    StalledClockCheckTest() {
        super(new StalledClockCheck());
    }

    private final OperatorBuilder aggregate = job.addAggregate(job.addSource("t"));

    @Test
    void insertsIdleTimeoutOnlyIfWatermarkWaitsForIdleSources() {
        aggregate.withHint("1h EVENT_TIME");
        assertNoFinding();
        aggregate.withTraits(0, State.Trait.WAITS_FOR_IDLE_SOURCES);
        assertFinding(
                2,
                "stops the watermark",
                "insert SET 'table.exec.source.idle-timeout' = '1 min'; before query");
    }

    @Test
    void ignoresProcessingTime() {
        aggregate.withHint("1h").withTraits(0, State.Trait.WAITS_FOR_IDLE_SOURCES);
        assertNoFinding();
    }
}
