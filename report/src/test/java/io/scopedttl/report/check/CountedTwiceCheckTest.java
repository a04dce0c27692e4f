// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountedTwiceCheckTest extends PlanCheckFixture {
    CountedTwiceCheckTest() {
        super(new CountedTwiceCheck());
    }

    @Test
    void reportsProducerOnceForItsFirstLongerConsumer() {
        var producer = job.addAggregate(job.addSource("t")).withHint("1h");
        job.addAggregate(producer).withHint("2h");
        job.addAggregate(producer).withHint("3h");
        assertFinding(
                2,
                "has the retention 2h. A key that returns later counts twice there",
                "require 2h on line 2");
    }

    @ParameterizedTest
    @CsvSource({"1h", "30min"})
    void ignoresConsumerThatExpiresNoLater(String retention) {
        job.addAggregate(job.addAggregate(job.addSource("t")).withHint("1h")).withHint(retention);
        assertNoFinding();
    }

    @Test
    void requiresNeverIfProducerCannotUseEventTimeOfConsumer() {
        job.addAggregate(job.addAggregate(job.addSource("t")).withHint("1h"))
                .withHint("1min EVENT_TIME");
        assertFinding(2, "counts twice", "require never on line 2");
    }

    @Test
    void requiresEventTimeIfProducerSupportsIt() {
        var producer =
                job.addAggregate(job.addSource("t"))
                        .withHint("1h")
                        .withTraits(0, State.Trait.CAN_USE_EVENT_TIME);
        job.addAggregate(producer).withHint("1min EVENT_TIME");
        assertFinding(2, "counts twice", "require 1h EVENT_TIME on line 2");
    }

    @Test
    void reportsStaleJoinRowUnlessRowsAreOnlyReplaced() {
        var producer = job.addAggregate(job.addSource("t")).withHint("1h");
        var join =
                job.addJoin(producer, job.addSource("u"))
                        .withHint("1h REFRESH_ON_READ")
                        .withTraits(0, State.Trait.UNIQUE_KEY);
        assertFinding(2, "may stay there when it should go", "require never on line 2");
        join.withTraits(0, State.Trait.ONLY_REPLACED);
        assertNoFinding();
    }

    @Test
    void reportsOuterSideWithEqualRetention() {
        var join =
                job.addJoin(job.addAggregate(job.addSource("t")).withHint("1h"), job.addSource("u"))
                        .withHint("1h");
        assertNoFinding();
        join.withTraits(0, State.Trait.OUTER_SIDE);
        assertFinding(2, "can keep its row for longer", "require never on line 2");
    }

    @Test
    void reportsEventTimeJoinWithEqualRetention() {
        job.addJoin(
                        job.addAggregate(job.addSource("t")).withHint("1h EVENT_TIME"),
                        job.addSource("u"))
                .withHint("1h EVENT_TIME");
        assertFinding(2, "can keep its row for longer", "require never on line 2");
    }

    @Test
    void reportsVersionedTableUnlessRowsAreOnlyReplaced() {
        var versions =
                job.addOperator("Deduplicate", OperatorCategory.DEDUPLICATION, job.addSource("t"))
                        .withHint("1h");
        var join =
                job.addOperator(
                                "TemporalJoin",
                                OperatorCategory.LOOKUP,
                                job.addSource("u"),
                                versions)
                        .withHint("1h");
        assertFinding(2, "may stay there when it should go", "require never on line 2");
        join.withTraits(0, State.Trait.ONLY_REPLACED);
        assertNoFinding();
    }

    @Test
    void ignoresDistinctOnAppendOnlyInput() {
        var distinct =
                job.addOperator("GroupAggregate", OperatorCategory.DISTINCT, job.addSource("t"))
                        .withHint("1h");
        job.addAggregate(distinct).withHint("2h");
        assertNoFinding();
    }
}
