// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.auto.service.AutoService;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FixBuilder;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import java.util.List;
import java.util.Set;

/** Finds hints that apply to no state. */
@AutoService(Check.class)
public final class StatelessScopeCheck extends PlanCheck {
    public StatelessScopeCheck() {
        super("stateless-scope", Severity.WARNING, 4);
    }

    @Override
    List<Finding> checkFragment(CheckContext context, Fragment fragment) {
        boolean hasState =
                context.job.getStatefulOperators().stream()
                        .anyMatch(operator ->
                                operator.getDependentFragmentIds().contains(fragment.getId()));
        return fragment.isScope() && !hasState
                ? List.of(
                        createHintFinding(fragment.getPosition().orElse(context.job.getPosition())))
                : List.of();
    }

    /**
     * Returns a finding for each of {@code hintPositions} that has no fragment in {@code job}, such
     * as a hint in an unreferenced CTE.
     */
    public List<Finding> checkUnplannedHints(Job job, List<SourcePosition> hintPositions) {
        Set<SourcePosition> plannedPositions =
                job.getFragments().stream().map(Fragment::getPosition).collect(toSet());
        return hintPositions.stream()
                .filter(position -> !plannedPositions.contains(position))
                .map(this::createHintFinding)
                .collect(toList());
    }

    private Finding createHintFinding(SourcePosition hintPosition) {
        return new Finding(this, hintPosition, "This hint covers no idle state, so it does nothing")
                .withSuggestion("Move it to the SELECT that joins, groups or ranks, or remove it");
    }

    @Override
    public void addFix(Finding finding, FixBuilder fix) {
        fix.removeScopeRetention(finding.getPosition());
    }
}
