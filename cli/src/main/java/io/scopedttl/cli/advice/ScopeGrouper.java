// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.FromItem;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.report.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Groups the measured state of a script's jobs by the hint that sets its retention. */
final class ScopeGrouper {
    private final double maxMissRatio;
    private final Map<List<Object>, Group> groups = new LinkedHashMap<>();

    private static final class Group {
        final SourcePosition position;
        final String name;
        final List<MeasuredState> states = new ArrayList<>();
        final List<RetentionChange> hintChanges = new ArrayList<>();
        @Nullable String unmeasuredOperator;

        Group(SourcePosition position, String name) {
            this.position = position;
            this.name = name;
        }
    }

    private ScopeGrouper(double maxMissRatio) {
        this.maxMissRatio = maxMissRatio;
    }

    /**
     * Returns one recommendation per measured group. Unmeasured jobs are also traversed, because a
     * hint in a view applies to them too.
     */
    static List<ScopeRecommendation> createRecommendations(
            Report report, List<JobMeasurement> measurements, double maxMissRatio) {
        ScopeGrouper grouper = new ScopeGrouper(maxMissRatio);
        for (Job job : report.jobs()) {
            Optional<JobMeasurement> measurement =
                    measurements.stream().filter(candidate -> candidate.job == job).findFirst();
            for (Operator operator : job.getOperators()) {
                Optional<List<MeasuredState>> measuredStates =
                        measurement
                                .filter(candidate -> candidate.findStats(operator).isPresent())
                                .map(candidate -> MeasuredState.listStates(candidate, operator));
                for (int input = 0; input < operator.getStates().size(); input++) {
                    grouper.addState(job, operator, input, measuredStates);
                }
            }
        }
        List.copyOf(grouper.groups.values()).forEach(grouper::splitDimensionInputs);
        return grouper.groups.values().stream()
                .filter(group -> !group.states.isEmpty())
                .sorted(Comparator.comparing(group -> group.position))
                .map(group ->
                        new ScopeRecommendation(
                                group.position,
                                group.name,
                                group.states,
                                group.hintChanges,
                                group.unmeasuredOperator,
                                maxMissRatio))
                .toList();
    }

    private void addState(
            Job job, Operator operator, int input, Optional<List<MeasuredState>> measuredStates) {
        State state = operator.getStates().get(input);
        FromItem fromItem = state.getFromItem();
        Group group;
        if (state.getOrigin() == State.Origin.FRAGMENT) {
            group = getOrCreateScopeGroup(job, operator);
        } else if (state.getOrigin() == State.Origin.KEYED_HINT
                && fromItem != null
                && fromItem.getAlias() != null) {
            group = getOrCreateInputGroup(fromItem, state);
        } else {
            return;
        }
        if (measuredStates.isPresent()) {
            measuredStates.get().stream()
                    .filter(measured -> measured.inputStats.input == input)
                    .forEach(group.states::add);
        } else {
            group.unmeasuredOperator =
                    operator + " at " + operator.getPosition().orElse(job.getPosition());
        }
    }

    private Group getOrCreateScopeGroup(Job job, Operator operator) {
        Fragment fragment = job.getFragment(operator);
        SourcePosition position = fragment.isScope() ? fragment.getPosition() : job.getPosition();
        String name =
                fragment.isScope()
                        ? RetentionOrigin.describeFragment(fragment)
                        : "state outside the hints at " + position;
        Group group = groups.computeIfAbsent(List.of(position), _ -> new Group(position, name));
        (fragment.isScope() ? List.of(findHintSite(job, position)) : operator.getHintSites())
                .forEach(site ->
                        group.hintChanges.add(
                                new RetentionChange(site, null, fragment.getRetention(), true)));
        return group;
    }

    /**
     * Returns the same hint site that findings use for {@code hint}, so that their edits merge with
     * those of the recommendations.
     */
    private static HintSite findHintSite(Job job, SourcePosition hint) {
        return job.getOperators().stream()
                .flatMap(operator -> operator.getHintSites().stream())
                .filter(site -> hint.equals(site.getHintPosition()))
                .findFirst()
                .orElse(new HintSite(hint, hint));
    }

    private Group getOrCreateInputGroup(FromItem fromItem, State state) {
        SourcePosition position = fromItem.getPosition();
        String name = "input " + fromItem.getAlias() + " at " + position;
        Group group =
                groups.computeIfAbsent(List.of(position, "input"), _ -> new Group(position, name));
        group.hintChanges.add(
                new RetentionChange(
                        fromItem.getSelectSite(), fromItem.getAlias(), state.getRetention(), true));
        return group;
    }

    /**
     * Moves each join input for which no tested retention is sufficient into a separate group, so
     * that the rest of its scope can have a proposal.
     */
    private void splitDimensionInputs(Group group) {
        List<MeasuredState> dimensionStates =
                group.states.stream().filter(this::isDimensionInput).toList();
        List<MeasuredState> remainingStates =
                group.states.stream()
                        .filter(measured -> !dimensionStates.contains(measured))
                        .toList();
        if (group.unmeasuredOperator == null
                && new MissRatioCurve(remainingStates, maxMissRatio)
                        .findShortestSufficient(maxMissRatio)
                        .isPresent()) {
            group.states.removeAll(dimensionStates);
            for (MeasuredState measured : dimensionStates) {
                FromItem fromItem = Objects.requireNonNull(measured.getState().getFromItem());
                getOrCreateInputGroup(fromItem, measured.getState()).states.add(measured);
            }
        }
    }

    private boolean isDimensionInput(MeasuredState measured) {
        FromItem fromItem = measured.getState().getFromItem();
        return measured.operator.getCategory() == OperatorCategory.JOIN
                && fromItem != null
                && fromItem.getAlias() != null
                && new MissRatioCurve(List.of(measured), maxMissRatio)
                        .isLongestTestedInsufficient(maxMissRatio);
    }
}
