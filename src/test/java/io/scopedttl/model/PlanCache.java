// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.run.OperatorPlan;
import io.scopedttl.model.run.PlanningTimeout;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Creates the plans of a query's variants lazily, and caches them. */
final class PlanCache {
    /** Covers the first plan of a JVM, which loads and interprets the planner. */
    private static final Duration PLANNING_TIMEOUT = Duration.ofSeconds(30);

    final Query query;
    private final Map<String, OperatorPlan> plansByQuery = new HashMap<>();

    PlanCache(Query query) {
        this.query = query;
    }

    OperatorPlan getHintedPlan(Deployment deployment) {
        return getOrCreatePlan(getDeployedQuery(deployment));
    }

    OperatorPlan getBaselineTtlPlan(Deployment deployment) {
        return getOrCreatePlan(getDeployedQuery(deployment).withBaselineTtl());
    }

    OperatorPlan getNoTtlPlan() {
        return getOrCreatePlan(query.withoutTtl());
    }

    private Query getDeployedQuery(Deployment deployment) {
        return deployment.retentionsChanged() ? query.withChangedRetentions() : query;
    }

    private OperatorPlan getOrCreatePlan(Query variant) {
        return plansByQuery.computeIfAbsent(
                variant.toString(),
                text ->
                        PlanningTimeout.runPlanner(
                                PLANNING_TIMEOUT, () -> OperatorPlan.of(variant)));
    }
}
