// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.scopedttl.position.SourcePosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the findings that have one cause into the finding that is nearest to that cause. */
final class FindingMerger {
    private static final int MAX_LISTED_OPERATORS = 3;

    /**
     * Of one operator's findings, that of the latest check is about its input, and so the cause.
     */
    private static final Comparator<Finding> UPSTREAM_FIRST =
            Comparator.comparingInt((Finding finding) -> getContext(finding).getOperator().getId())
                    .thenComparing(Finding::getCheck, Comparator.reverseOrder());

    private FindingMerger() {}

    static List<Finding> mergeFindings(List<Finding> findings) {
        Map<Object, List<Finding>> groups = new LinkedHashMap<>();
        findings.forEach(finding ->
                groups.computeIfAbsent(getGroupKey(finding), key -> new ArrayList<>())
                        .add(finding));
        return groups.values().stream().map(FindingMerger::mergeGroup).collect(toList());
    }

    /** A finding that the edits do not resolve is never merged with one that they resolve. */
    private static Object getGroupKey(Finding finding) {
        Object cause = finding.findContext().map(FindingContext::getCause).orElse(null);
        boolean isResolved =
                !finding.edits().isEmpty()
                        || Finding.RESOLVED_BY_OTHER_EDITS.equals(finding.getSuggestion());
        return cause == null ? finding : List.of(cause, isResolved);
    }

    private static Finding mergeGroup(List<Finding> group) {
        if (group.size() == 1) {
            return group.get(0);
        }
        group.sort(UPSTREAM_FIRST);
        Finding first = group.get(0);
        Finding merged = first.withMessage(first.message() + describeOtherOperators(group));
        List<Edit> edits =
                group.stream()
                        .flatMap(finding -> finding.edits().stream())
                        .distinct()
                        .sorted(Comparator.comparing(Edit::getStart))
                        .collect(toList());
        if (edits.isEmpty()) {
            return merged;
        }
        String suggestion =
                group.stream()
                        .filter(finding -> !finding.edits().isEmpty())
                        .flatMap(finding -> Stream.ofNullable(finding.getSuggestion()))
                        .flatMap(text -> Arrays.stream(text.split("\\. ", -1)))
                        .distinct()
                        .collect(joining(". "));
        return merged.withFix(edits, suggestion.isEmpty() ? null : suggestion);
    }

    private static String describeOtherOperators(List<Finding> group) {
        Operator first = getContext(group.get(0)).getOperator();
        String file = group.get(0).getPosition().getFile();
        List<String> names =
                group.stream()
                        .map(finding -> getContext(finding).getOperator())
                        .filter(operator -> !operator.equals(first))
                        .map(operator -> operator + describePosition(operator.getPosition(), file))
                        .distinct()
                        .collect(toList());
        if (names.isEmpty()) {
            return "";
        }
        int omittedCount = names.size() - MAX_LISTED_OPERATORS;
        return ". The same cause affects "
                + names.stream().limit(MAX_LISTED_OPERATORS).collect(joining(", "))
                + (omittedCount > 0 ? " and " + omittedCount + " more" : "");
    }

    private static String describePosition(SourcePosition position, @Nullable String currentFile) {
        if (position.getLine() == 0) {
            return "";
        }
        return Objects.equals(position.getFile(), currentFile)
                ? " on line " + position.getLine()
                : " at " + position;
    }

    private static FindingContext getContext(Finding finding) {
        return finding.findContext().orElseThrow();
    }
}
