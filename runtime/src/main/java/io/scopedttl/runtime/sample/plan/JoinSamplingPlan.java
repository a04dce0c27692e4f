// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.join.JoinHistory;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.strategy.JoinExpiryStrategy;

/** Tracks the rows of each input of a join. */
final class JoinSamplingPlan extends SamplingPlan {
    private final Object joinOperator;
    private final JoinHistory history;

    JoinSamplingPlan(JoinExpiryStrategy strategy) {
        super(strategy.store);
        this.joinOperator = strategy.joinOperator;
        this.history = strategy.history;
    }

    @Override
    void registerTrackers(Sampler newSampler) {
        newSampler.trackJoin(
                JoinOperatorAccessor.getInputSides(joinOperator),
                JoinOperatorAccessor.createMatchableKeyPredicate(joinOperator),
                history::getEntriesPerRow);
    }
}
