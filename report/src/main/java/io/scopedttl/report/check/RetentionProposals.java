// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Proposes a retention for each operator that has none. Each proposal assumes those upstream of it,
 * so state never has to be kept for ever only because its producer has no retention yet.
 */
final class RetentionProposals {
    /** The proposal for one operator. */
    static final class Proposal {
        /** The retention for the operator's scope. */
        final Retention retention;

        /** The inputs that need a keyed hint of never. */
        final Set<State> permanentStates;

        /** The first operator of the chain whose retentions depend on each other. */
        final Operator cause;

        private Proposal(Retention retention, Set<State> permanentStates, Operator cause) {
            this.retention = retention;
            this.permanentStates = permanentStates;
            this.cause = cause;
        }
    }

    private final Pipeline pipeline;
    private final ChangeBounds bounds;
    private final Map<State, Retention> assumedRetentions = new HashMap<>();
    private final RetractionAnalysis retractions;
    private final Map<Operator, Proposal> proposals = new HashMap<>();

    /** For each deduplication, the update horizon of the table to which it is written. */
    private final Map<Operator, Duration> outputHorizons = new HashMap<>();

    RetentionProposals(Pipeline pipeline, ChangeBounds bounds) {
        this.pipeline = pipeline;
        this.bounds = bounds;
        retractions = new RetractionAnalysis(pipeline, bounds, assumedRetentions);
        pipeline.getOperators().forEach(this::collectOutputHorizons);
        for (Operator operator : pipeline.getOperators()) {
            if (pipeline.getJob(operator).getFragment(operator).hasDefaultRetention()
                    && operator.getStates().stream()
                            .anyMatch(state -> usesScope(state) && state.canGrow())) {
                addProposal(operator);
            }
            retractions.addOperator(operator);
        }
    }

    /** Returns the proposal for {@code operator}; empty if it has a retention or cannot grow. */
    Optional<Proposal> findProposal(Operator operator) {
        return Optional.ofNullable(proposals.get(operator));
    }

    /** Applies the horizon that a sink or a reader of its table declares to the writer. */
    private void collectOutputHorizons(Operator operator) {
        List<Operator> sinks =
                operator.getCategory() == OperatorCategory.SINK
                        ? List.of(operator)
                        : pipeline.getWriters(operator);
        pipeline.findUpdateHorizon(operator)
                .ifPresent(horizon ->
                        sinks.stream()
                                .flatMap(sink -> pipeline.findDeduplication(sink).stream())
                                .forEach(deduplication ->
                                        outputHorizons.merge(
                                                deduplication,
                                                horizon,
                                                BinaryOperator.maxBy(Comparator.naturalOrder()))));
    }

    private static boolean usesScope(State state) {
        return state.getOrigin() == State.Origin.FRAGMENT;
    }

    private void addProposal(Operator operator) {
        Proposal proposal = createProposal(operator);
        proposals.put(operator, proposal);
        for (int input = 0; input < operator.getStates().size(); input++) {
            State state = operator.getStates().get(input);
            if (usesScope(state)
                    && !proposal.permanentStates.contains(state)
                    && !ExpiringDimensionCheck.isIdleDimension(
                            pipeline.getJob(operator), operator, input)) {
                assumedRetentions.put(state, proposal.retention);
            }
        }
    }

    private Proposal createProposal(Operator operator) {
        Optional<Retention> coveringRetention =
                bounds.findKeySpan(operator).map(ChangeSpan::toCoveringRetention);
        Retention retention = coveringRetention.orElseGet(() -> guessRetention(operator));
        Set<State> permanentStates = new LinkedHashSet<>();
        Operator origin = null;
        for (int input = 0; input < operator.countStatefulInputs(); input++) {
            RetractionWindow window =
                    retractions.findRetractionWindow(operator, input).orElse(null);
            if (window == null) {
                continue;
            }
            boolean needsState = retractions.findRetractionRetention(operator, input).isPresent();
            if (!window.duration.isNever()) {
                retention =
                        extendRetention(
                                operator,
                                retention,
                                window.toCoveringRetention(retention),
                                needsState);
            } else if (needsState) {
                permanentStates.addAll(RetractionAnalysis.getRetractionStates(operator, input));
            }
            if (origin == null || window.duration.isNever()) {
                origin = window.origin;
            }
        }
        if (origin == null && operator.hasKind(OperatorKind.TEMPORAL_JOIN)) {
            // Its one state also holds the versioned table.
            origin =
                    retractions
                            .findRetractionWindow(operator, 1)
                            .map(window -> window.origin)
                            .orElse(null);
        }
        permanentStates.removeIf(state -> !usesScope(state));
        if (permanentStates.stream().anyMatch(state -> state.findAlias().isEmpty())
                || operator.getStates().stream()
                        .filter(RetentionProposals::usesScope)
                        .allMatch(permanentStates::contains)) {
            retention = Retention.NEVER;
            permanentStates.clear();
        } else if (CheckContext.prefersEventTime(operator, bounds, retractions)) {
            retention = RetentionExtensions.addEventTime(retention);
        }
        Operator cause =
                origin == null
                        ? operator
                        : findProposal(origin).map(proposal -> proposal.cause).orElse(origin);
        return new Proposal(retention, permanentStates, cause);
    }

    /** Returns the retention for a key that can get rows at any time. */
    private Retention guessRetention(Operator operator) {
        return bounds.findKeyPeriod(operator)
                .map(period -> ChangeSpan.ofPeriod(period.length))
                .or(() ->
                        Optional.ofNullable(outputHorizons.get(operator)).map(ChangeSpan::ofDelay))
                .map(ChangeSpan::toCoveringRetention)
                .filter(retention -> retention.isLongerThan(RetentionExtensions.DEFAULT_RETENTION))
                .orElse(RetentionExtensions.DEFAULT_RETENTION);
    }

    private static Retention extendRetention(
            Operator operator, Retention current, Retention required, boolean needsState) {
        Retention extended =
                Retention.of((required.isLongerThan(current) ? required : current).getTtl());
        if (!needsState || !required.hasOption(Retention.Option.EVENT_TIME)) {
            return RetentionExtensions.copyClock(extended, current);
        }
        return operator.getStates().get(0).hasTrait(State.Trait.CAN_USE_EVENT_TIME)
                ? RetentionExtensions.addEventTime(extended)
                : Retention.NEVER;
    }
}
