// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Check;
import io.scopedttl.report.CheckRegistry;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.script.Script;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Converts the findings of scripts, or requested retention changes, to edits that have been
 * verified by planning.
 */
public final class FixPlanner {
    private FixPlanner() {}

    /**
     * Returns the report of {@code scripts}, with edits attached to each finding that can be fixed.
     */
    public static Report addEdits(List<Script> scripts, Function<List<Script>, Report> planner) {
        FixSearch search = new FixSearch(scripts, planner);
        Report original = search.getOriginalReport();
        // The edits that findings already have, such as a missing plus sign, are applied first.
        // They enable retentions that the user intended, on which the other edits depend.
        for (Finding finding : original.findings()) {
            if (!finding.edits().isEmpty()) {
                search.tryApplyIntendedChanges(editSet -> editSet.addOwnEdits(finding));
            }
        }
        search.resolveFindings();
        return EditAssigner.assignEdits(
                original, findResolvedFindings(search), search.computeEdits(), search::isOverruled);
    }

    /**
     * Returns the edits that apply {@code changes}, and any further edits that correct results then
     * require. Returns empty if the edited scripts fail to plan or have a new wrong result.
     */
    public static Optional<PlannedEdits> planRetentionChanges(
            List<RetentionChange> changes,
            List<Script> scripts,
            Function<List<Script>, Report> planner) {
        List<Check> ignoredChecks =
                CheckRegistry.getSuppressibleChecks().stream()
                        .filter(check -> !check.isWrongResult())
                        .collect(toList());
        FixSearch search =
                new FixSearch(
                        scripts, planner.andThen(report -> report.withoutFindings(ignoredChecks)));
        if (!search.tryApplyIntendedChanges(editSet -> addRequiredChanges(changes, editSet))) {
            return Optional.empty();
        }
        search.resolveFindings();
        if (search.hasNewWrongResults()) {
            return Optional.empty();
        }
        List<Edit> edits = EditAssigner.sortByStart(search.computeEdits().keySet());
        return Optional.of(new PlannedEdits(edits, search.getCurrentReport()));
    }

    private static void addRequiredChanges(List<RetentionChange> changes, EditSet editSet) {
        for (RetentionChange change : changes) {
            editSet.getOrCreateChange(change.getSite(), null)
                    .mergeRetention(change.getAlias(), change.getRetention(), true);
        }
    }

    /**
     * Returns the findings that the edits of {@code search} remove; none if they cause a wrong
     * result.
     */
    private static List<Finding> findResolvedFindings(FixSearch search) {
        if (search.hasNewWrongResults()) {
            return List.of();
        }
        Set<FindingKey> remainingKeys =
                FindingKey.collectKeys(search.getCurrentReport().findings());
        return search.getOriginalReport().findings().stream()
                .filter(finding -> !remainingKeys.contains(new FindingKey(finding)))
                .collect(toList());
    }
}
