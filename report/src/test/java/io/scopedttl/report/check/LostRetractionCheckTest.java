// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class LostRetractionCheckTest extends PlanCheckFixture {
    LostRetractionCheckTest() {
        super(new LostRetractionCheck());
    }

    @Test
    void requiresRetentionOfLongerProducer() {
        job.addAggregate(job.addAggregate(job.addSource("t")).withHint("2h")).withHint("1h");
        assertFinding(
                3,
                "forgets after 1h, but its input may take a row back for 2h",
                "require 2h on line 3");
    }

    @Test
    void ignoresEqualRetentions() {
        job.addAggregate(job.addAggregate(job.addSource("t")).withHint("1h")).withHint("1h");
        assertNoFinding();
    }

    @Test
    void reportsOuterJoinButNotInnerJoin() {
        var join =
                job.addJoin(job.addSource("t"), job.addChangelogSource("u"))
                        .withHint("1h")
                        .withAlias(1, "u");
        assertNoFinding();
        join.withTraits(0, State.Trait.OUTER_SIDE);
        assertFinding(
                3, "Write 'u' = '0' in the hint of its SELECT", "require never for u on line 3");
    }

    @Test
    void disablesExpiryOfKeyedInputOnDifferentClock() {
        var producer = job.addAggregate(job.addSource("u")).withHint("1h EVENT_TIME");
        job.addJoin(job.addSource("t"), producer)
                .withHint("never")
                .withTraits(0, State.Trait.OUTER_SIDE)
                .withTraits(1, State.Trait.CAN_USE_EVENT_TIME)
                .withOrigin(1, State.Origin.KEYED_HINT, "2h")
                .withAlias(1, "u");
        assertFinding(
                4, "Write 'u' = '0' in the hint of its SELECT", "require never for u on line 4");
    }

    @Test
    void reportsSinkOnlyIfInputDeletes() {
        var source = job.addSource("t").withOutput(Operator.OutputMode.UPDATES);
        job.addSink("out", source).withHint("1h");
        assertNoFinding();
        source.withOutput(Operator.OutputMode.DELETES);
        assertFinding(2, "at any time", "require never on line 2");
    }

    @Test
    void capsRetractionWindowAtRetentionOfOtherJoinInput() {
        job.addAggregate(
                        job.addJoin(job.addChangelogSource("t"), job.addSource("u")).withHint("2h"))
                .withHint("1h");
        assertFinding(4, "for 2h", "require 2h on line 4");
    }

    @Test
    void ignoresChangesOfLookupTable() {
        job.addAggregate(
                        job.addOperator(
                                "TemporalJoin",
                                OperatorCategory.LOOKUP,
                                job.addSource("t"),
                                job.addChangelogSource("u")))
                .withHint("1h");
        assertNoFinding();
    }
}
