// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Assigns each edit of a finished search to the findings that it resolves. */
final class EditAssigner {
    private EditAssigner() {}

    /**
     * Returns {@code report} with {@code edits} attached to its {@code resolvedFindings}. The other
     * findings have no edits.
     *
     * @param isOverruled tests whether the edits have a longer retention than a finding requests
     */
    static Report assignEdits(
            Report report,
            List<Finding> resolvedFindings,
            Map<Edit, EditOrigin> edits,
            Predicate<Finding> isOverruled) {
        Map<Finding, Map<Edit, EditOrigin>> editsByFinding = new HashMap<>();
        resolvedFindings.forEach(finding -> editsByFinding.put(finding, new LinkedHashMap<>()));
        edits.forEach((edit, origin) -> {
            for (Finding owner : findOwners(edit, origin, resolvedFindings)) {
                Objects.requireNonNull(editsByFinding.get(owner)).put(edit, origin);
            }
        });
        List<Finding> findings = new ArrayList<>();
        for (Finding finding : report.findings()) {
            Map<Edit, EditOrigin> ownEdits = editsByFinding.get(finding);
            findings.add(
                    ownEdits == null
                            ? finding.withFix(
                                    List.of(),
                                    isOverruled.test(finding)
                                            ? finding.getCheck().getSuggestionIfOverruled(finding)
                                            : finding.getSuggestion())
                            : attachEdits(finding, ownEdits));
        }
        return new Report(report.jobs(), findings, report.getStubbedTables());
    }

    /**
     * Returns the findings in {@code resolvedFindings} under which {@code edit} is listed. An edit
     * that none of them requested is assigned to the finding on the nearest line.
     */
    private static List<Finding> findOwners(
            Edit edit, EditOrigin origin, List<Finding> resolvedFindings) {
        Set<FindingKey> requesterKeys = FindingKey.collectKeys(origin.findings);
        List<Finding> requesters =
                resolvedFindings.stream()
                        .filter(finding -> requesterKeys.contains(new FindingKey(finding)))
                        .collect(toList());
        if (!requesters.isEmpty() || resolvedFindings.isEmpty()) {
            return requesters;
        }
        Comparator<Finding> nearestFirst =
                Comparator.comparing(Finding::getPosition, compareByDistance(edit.getStart()));
        return List.of(Collections.min(resolvedFindings, nearestFirst));
    }

    private static Comparator<SourcePosition> compareByDistance(SourcePosition target) {
        Comparator<SourcePosition> sameFileFirst =
                Comparator.comparing(
                        position -> !Objects.equals(position.getFile(), target.getFile()));
        return sameFileFirst.thenComparingInt(
                position -> Math.abs(position.getLine() - target.getLine()));
    }

    private static Finding attachEdits(Finding finding, Map<Edit, EditOrigin> edits) {
        if (edits.isEmpty()) {
            return finding.withFix(List.of(), Finding.RESOLVED_BY_OTHER_EDITS);
        }
        List<Retention> writtenRetentions =
                edits.values().stream()
                        .flatMap(origin -> origin.writtenRetentions.stream())
                        .collect(toList());
        String suggestion =
                Stream.concat(
                                Stream.ofNullable(
                                        finding.getCheck()
                                                .getSuggestionForEdits(finding, writtenRetentions)),
                                edits.values().stream()
                                        .flatMap(EditAssigner::describeUnboundedState))
                        .distinct()
                        .collect(joining(". "));
        return finding.withFix(
                sortByStart(edits.keySet()), suggestion.isEmpty() ? null : suggestion);
    }

    /** Returns the bounded alternatives of the findings for which an edit disables expiry. */
    private static Stream<String> describeUnboundedState(EditOrigin origin) {
        if (origin.writtenRetentions.stream().noneMatch(Retention::isNever)) {
            return Stream.empty();
        }
        // If no finding requests it, it replaces a requested retention that has failed.
        boolean isRequested = origin.findings.stream().anyMatch(Finding::requestsNoExpiry);
        return origin.findings.stream()
                .filter(finding -> !isRequested || finding.requestsNoExpiry())
                .flatMap(finding -> finding.getBoundedAlternatives().stream());
    }

    static List<Edit> sortByStart(Collection<Edit> edits) {
        return edits.stream().sorted(Comparator.comparing(Edit::getStart)).collect(toList());
    }
}
