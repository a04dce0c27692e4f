// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.auto.service.AutoService;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Operator;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Finds state that grows without limit because neither a hint nor the job sets a retention. */
@AutoService(Check.class)
public final class UnboundedStateCheck extends PlanCheck {
    public UnboundedStateCheck() {
        super("unbounded-state", Severity.WARNING, 1);
    }

    @Override
    public boolean setsInitialRetention() {
        return true;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        RetentionProposals.Proposal proposal =
                context.proposals.findProposal(operator).orElse(null);
        if (proposal == null) {
            return List.of();
        }
        Retention retention = mergeSiteProposals(context, operator, proposal.retention);
        List<RetentionChange> changes =
                new ArrayList<>(operator.createScopeChanges(retention, false));
        proposal.permanentStates.forEach(
                state -> state.createKeyedChange(Retention.NEVER, false).ifPresent(changes::add));
        Finding finding =
                createFinding(
                                context.job,
                                operator,
                                "%s%s keeps its state for ever, and it grows with each new key%s",
                                operator,
                                operator.isAddedByFlink() ? ", which Flink adds," : "",
                                EarlyExpiryCheck.describeMissingWindowBound(context, operator))
                        .withCause(List.of(this, proposal.cause))
                        .withSuggestion(formatSuggestion(operator, proposal, retention), changes);
        return List.of(
                retention.isNever()
                        ? finding
                        : finding.withRationale(describeDuration(context, operator, retention)));
    }

    /** Returns the retention that covers {@code own} and the other proposals for the same hint. */
    private static Retention mergeSiteProposals(
            CheckContext context, Operator operator, Retention own) {
        List<Retention> retentions =
                context.findOperatorsAtSameSite(operator).stream()
                        .flatMap(other -> context.proposals.findProposal(other).stream())
                        .map(proposal -> proposal.retention)
                        .collect(toList());
        Retention longest = Collections.max(retentions, Retention.BY_DURATION);
        return RetentionExtensions.copyClock(
                longest, context.isEventTimeSupportedAtSite(operator) ? own : Retention.NEVER);
    }

    private static String formatSuggestion(
            Operator operator, RetentionProposals.Proposal proposal, Retention retention) {
        if (retention.isNever()) {
            return "Any duration would lose retractions, so confirm that with "
                    + operator.describeHint(retention);
        }
        if (!proposal.permanentStates.isEmpty()) {
            return "Write "
                    + operator.describeHint(retention)
                    + ", with "
                    + proposal.permanentStates.stream()
                            .flatMap(state -> state.findAlias().stream())
                            .map(alias -> HintFormatter.formatKeyedArgument(alias, Retention.NEVER))
                            .collect(joining(", "));
        }
        String eventTimeSuffix =
                operator.getStates().get(0).hasTrait(State.Trait.CAN_USE_EVENT_TIME)
                                && !retention.hasOption(Retention.Option.EVENT_TIME)
                        ? ", with EVENT_TIME if the job is to catch up after an outage or to replay history"
                        : "";
        return String.format(
                "Write %s%s, or %s if that is meant",
                operator.describeHint(retention),
                eventTimeSuffix,
                HintFormatter.formatCall(Retention.NEVER));
    }

    private static String describeDuration(
            CheckContext context, Operator operator, Retention retention) {
        Optional<ChangeSpan> span =
                context.bounds
                        .findKeySpan(operator)
                        .filter(bound ->
                                bound.toCoveringRetention().getTtl().equals(retention.getTtl()));
        if (span.isPresent()) {
            return span.get().describeCoveringRetention()
                    + (context.bounds.findDeduplicationHorizon(operator).isPresent()
                            ? ", if the key of " + operator + " identifies a row"
                            : "");
        }
        return retention.isLongerThan(RetentionExtensions.DEFAULT_RETENTION)
                ? retention.formatDuration()
                        + " covers the known periods and updates, and is otherwise a guess: write more if a key can return later"
                : "A day is a guess: write what your data needs, or '0' if for ever is meant";
    }
}
