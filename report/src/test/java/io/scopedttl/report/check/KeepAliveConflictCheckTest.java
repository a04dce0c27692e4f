// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Operator;
import io.scopedttl.report.OperatorBuilder;
import io.scopedttl.report.State;
import org.junit.jupiter.api.Test;

class KeepAliveConflictCheckTest extends PlanCheckFixture {
    KeepAliveConflictCheckTest() {
        super(new KeepAliveConflictCheck());
        job.withJobTtl("8h");
    }

    @Test
    void requestsJobRetentionAtFirstExpiringConsumerOfTopN() {
        addStockAggregate(addStockAggregate(addTopN()));
        assertFinding(3, "Rank(k) does not send", "require 8h on line 3");
    }

    @Test
    void reportsDeduplicationOnlyIfOrderedByRowTime() {
        var deduplication =
                job.addOperator("Deduplicate", OperatorCategory.DEDUPLICATION, job.addSource("t"));
        addStockAggregate(deduplication);
        assertNoFinding();
        deduplication.withTraits(0, State.Trait.ORDERED_BY_ROW_TIME);
        assertFinding(3, "Deduplicate(k) does not send", "require 8h on line 3");
    }

    @Test
    void reportsAggregateOnlyIfItNeverExpires() {
        var producer = addStockAggregate(job.addSource("t"));
        addStockAggregate(producer);
        assertNoFinding();
        producer.withOrigin(0, State.Origin.KEYED_HINT, "never");
        assertFinding(3, "GroupAggregate(k) does not send", "require 8h on line 3");
    }

    @Test
    void searchesThroughJoinInputThatNeverExpires() {
        addStockAggregate(
                job.addJoin(job.addSource("u"), addTopN())
                        .withTraits(1, State.Trait.STOCK_EXPIRY)
                        .withOrigin(1, State.Origin.KEYED_HINT, "never"));
        assertFinding(5, "Rank(k) does not send", "require 8h on line 5");
    }

    @Test
    void ignoresAppendOnlyProducerAndConsumerWithRuntime() {
        addStockAggregate(addTopN().withOutput(Operator.OutputMode.APPENDS));
        job.addAggregate(addTopN());
        assertNoFinding();
    }

    @Test
    void suggestsRuntimeIfStatementHasHint() {
        addStockAggregate(addTopN()).withHint("1h");
        assertFinding(3, "Set 'scoped-ttl.runtime.enabled' to 'true'");
    }

    private OperatorBuilder addTopN() {
        return job.addOperator("Rank", OperatorCategory.TOP_N, job.addSource("t"));
    }

    private OperatorBuilder addStockAggregate(OperatorBuilder input) {
        return job.addAggregate(input).withTraits(0, State.Trait.STOCK_EXPIRY);
    }
}
