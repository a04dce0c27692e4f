// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.reference.ExpiryTimeline;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.reference.OperatorModelChecker;
import io.scopedttl.model.reference.RowChange;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.support.RowCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks on every edge of a job that each retraction and each refresh record refers to a row that
 * was sent.
 */
final class ChangelogCheck {
    private ChangelogCheck() {}

    /**
     * Returns the first violation in topological order, because later ones may follow from it.
     * There is none if the first invalid changelog is a regular join's, whose model knows the limit
     * of its guarantee, or is invalid without a TTL too.
     */
    static Optional<ModelViolation> findViolation(
            Query query, JobInput input, ExecutionTrace hintedTrace, ExecutionTrace noTtlTrace) {
        if (noTtlTrace.getInitialPlan().nodes().stream()
                .anyMatch(node -> findUnmatchedChange(node, noTtlTrace).isPresent())) {
            return Optional.empty();
        }
        for (OperatorNode node : hintedTrace.getInitialPlan().nodes()) {
            RowChange change = findUnmatchedChange(node, hintedTrace).orElse(null);
            if (change != null) {
                String kind =
                        "%s: %s %s of a row that was not sent"
                                .formatted(
                                        node.isSink() ? "Sink" : node.getName(),
                                        change.isOutput() ? "emits" : "receives",
                                        change.isKeepAlive() ? "a keep-alive" : "a retraction");
                boolean isBeyondGuarantee =
                        node.isRegularJoin()
                                || node.getName().equals("LookupJoin")
                                        && mayActAsStockFlink(
                                                query, input, hintedTrace, node, change);
                return isBeyondGuarantee && change.isOutput() && !change.isKeepAlive()
                        ? Optional.empty()
                        : Optional.of(
                                new ModelViolation(
                                        kind,
                                        "%s at tick %d in %s"
                                                .formatted(change, change.tick(), node)));
            }
        }
        return Optional.empty();
    }

    /**
     * Returns true if a lookup join may emit the null-padded {@code retraction}: its row is older
     * than rule 8 covers, or it deletes by key at a sink that only joins precede.
     */
    private static boolean mayActAsStockFlink(
            Query query,
            JobInput input,
            ExecutionTrace trace,
            OperatorNode join,
            RowChange retraction) {
        ExpiryTimeline timeline =
                new OperatorModelChecker(query, input, trace).createTimeline(join, 0);
        int insertionTick =
                RowChange.fromTrace(join, trace).stream()
                        .filter(change ->
                                !change.isOutput()
                                        && change.isAccumulate()
                                        && change.tick() < retraction.tick()
                                        && change.row()
                                                .equals(
                                                        retraction
                                                                .row()
                                                                .subList(0, change.row().size())))
                        .mapToInt(RowChange::tick)
                        .max()
                        .orElse(retraction.tick());
        boolean deletesByKey =
                query.toString().contains("PRIMARY KEY")
                        && trace.getInitialPlan().nodes().stream()
                                .dropWhile(node -> !node.equals(join))
                                .filter(OperatorNode::isKeyed)
                                .allMatch(node -> node.getName().endsWith("Join"));
        return retraction.row().getLast() == null
                && (deletesByKey || timeline.mayBeForgotten(insertionTick, retraction.tick()));
    }

    static Optional<RowChange> findUnmatchedChange(OperatorNode node, ExecutionTrace trace) {
        Map<Integer, RowCounts<List<Object>>> rowsByInput = new HashMap<>();
        for (RowChange change : RowChange.fromTraceWithKeepAlives(node, trace)) {
            // The later phases of an aggregate receive accumulators, not rows.
            if (!change.isOutput() && node.getName().matches("(Global|Incremental).*")) {
                continue;
            }
            // The refresh record of a split aggregate's group has a bucket number that no row has.
            if (change.isKeepAlive()
                    && node.isPartialAggregate()
                    && change.row().stream()
                            .anyMatch(value ->
                                    value instanceof Long number
                                            && number < Integer.MIN_VALUE / 2)) {
                continue;
            }
            RowCounts<List<Object>> rows =
                    rowsByInput.computeIfAbsent(
                            change.inputIndex(), inputIndex -> new RowCounts<>());
            boolean isMatched =
                    change.isKeepAlive()
                            ? rows.counts().containsKey(change.row())
                            : rows.applyChange(change.kind(), change.row()) >= 0;
            if (!isMatched) {
                return Optional.of(change);
            }
        }
        return Optional.empty();
    }
}
