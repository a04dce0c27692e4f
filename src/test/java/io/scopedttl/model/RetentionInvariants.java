// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Hint;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.ExecutionTrace.DeploymentPeriod;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.model.run.ReportedRetention;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks the retentions that operators report, where the query determines them unambiguously. */
final class RetentionInvariants {
    private RetentionInvariants() {}

    static List<ModelViolation> findViolations(Query query, JobInput input, ExecutionTrace trace) {
        DeploymentPeriod firstPeriod = trace.getPeriods().get(0);
        List<OperatorNode> keyedNodes =
                firstPeriod.plan().nodes().stream().filter(OperatorNode::isKeyed).toList();
        List<List<ReportedRetention>> reported =
                keyedNodes.stream()
                        .map(node -> firstPeriod.retentions().get(node.getOperatorId()))
                        .toList();
        List<ModelViolation> violations = new ArrayList<>();
        if (query.hasTrait(Trait.DUPLICATE_AGGREGATES)) {
            Set<Long> actualMillis =
                    reported.stream()
                            .flatMap(List::stream)
                            .map(ReportedRetention::millis)
                            .collect(Collectors.toSet());
            List<Hint> hints =
                    (input.initialDeployment().retentionsChanged()
                                    ? query.withChangedRetentions()
                                    : query)
                            .hints();
            if (!actualMillis.containsAll(hints.stream().limit(2).map(Hint::millis).toList())) {
                violations.add(
                        new ModelViolation(
                                "identical subqueries with different hints share a retention",
                                reported.toString()));
            }
        }
        if (query.hasTrait(Trait.JOIN_IN_ONE_SCOPE) && hasProducerThatExpiresFirst(reported)) {
            violations.add(
                    new ModelViolation(
                            "an operator has a shorter retention than its downstream join",
                            keyedNodes + " " + reported));
        }
        return violations;
    }

    /**
     * The join is the last keyed node, and each node with a retention before it produces its right
     * input.
     */
    private static boolean hasProducerThatExpiresFirst(List<List<ReportedRetention>> reported) {
        ReportedRetention join = reported.get(reported.size() - 1).get(1);
        return reported.subList(0, reported.size() - 1).stream()
                .flatMap(List::stream)
                .anyMatch(producer -> isExpiredBefore(producer, join));
    }

    private static boolean isExpiredBefore(ReportedRetention producer, ReportedRetention join) {
        return producer.millis() > 0
                && (join.millis() == 0
                        || join.refreshOnRead()
                        || join.millis() > producer.millis());
    }
}
