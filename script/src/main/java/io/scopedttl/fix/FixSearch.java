// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FixBuilder;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.script.Script;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Searches for a set of edits that resolves all findings of a script together. A hint affects more
 * than one operator, and one retention can require another, so each candidate edit set is planned,
 * until no further change is requested.
 */
final class FixSearch {
    private static final int EXTRA_ITERATIONS = 40;

    /**
     * How a finding is fixed. The next strategy is used if the previous one fails to plan or leaves
     * the finding.
     */
    enum FixStrategy {
        AS_REQUESTED,
        /** Drops a requested EVENT_TIME, which some operators upstream make the planner reject. */
        PROCESSING_TIME,
        NEVER_EXPIRE,
        NONE
    }

    private final List<Script> scripts;
    private final Function<List<Script>, Report> planner;
    private final Report originalReport;
    private final Map<FindingKey, FixStrategy> strategies = new HashMap<>();
    private RetentionPreserver retentionPreserver;
    private EditSet editSet;
    private Report currentReport;

    /**
     * Set after an edit set has failed to plan. Findings are then fixed one at a time, to identify
     * which one caused the failure.
     */
    private boolean isFixingIndividually;

    FixSearch(List<Script> scripts, Function<List<Script>, Report> planner) {
        this.scripts = scripts;
        this.planner = planner;
        originalReport = planner.apply(scripts);
        currentReport = originalReport;
        retentionPreserver = new RetentionPreserver(originalReport);
        editSet = new EditSet(scripts);
    }

    Report getOriginalReport() {
        return originalReport;
    }

    /** Returns the report of the scripts with the accepted edits. */
    Report getCurrentReport() {
        return currentReport;
    }

    /** Returns the accepted edits. */
    Map<Edit, EditOrigin> computeEdits() {
        return editSet.computeEdits();
    }

    /**
     * Accepts the changes that {@code editor} makes, and treats the resulting retentions as
     * intended, so that later edits preserve them. Returns false, and changes nothing, if a
     * statement would no longer plan.
     */
    boolean tryApplyIntendedChanges(Consumer<EditSet> editor) {
        EditSet candidate = editSet.copy();
        editor.accept(candidate);
        if (!tryApplyEdits(candidate)) {
            return false;
        }
        retentionPreserver = new RetentionPreserver(currentReport);
        return true;
    }

    /** Adds edits until no finding requests a further change. */
    void resolveFindings() {
        int remainingIterations =
                EXTRA_ITERATIONS + FixStrategy.values().length * currentReport.findings().size();
        while (remainingIterations > 0 && runIteration()) {
            remainingIterations--;
        }
    }

    /** Returns true if the accepted edits cause a finding of a wrong result. */
    boolean hasNewWrongResults() {
        Set<FindingKey> originalKeys = FindingKey.collectKeys(originalReport.findings());
        return currentReport.findings().stream()
                .filter(finding -> finding.getCheck().isWrongResult())
                .anyMatch(finding -> !originalKeys.contains(new FindingKey(finding)));
    }

    /** Returns false if the search has ended. */
    private boolean runIteration() {
        EditSet preservingEdits = editSet.copy();
        retentionPreserver.restoreRetentions(currentReport, preservingEdits);
        // Preserving hints can fail to plan until a finding is fixed, for example if a shared
        // operator would have two clocks. The next iteration tries them again.
        if (hasDifferentEdits(preservingEdits) && tryApplyEdits(preservingEdits)) {
            return true;
        }
        // The first change that is requested for a site takes precedence, unless a later one is
        // required for correct results.
        List<Finding> openFindings = new ArrayList<>(currentReport.findings());
        openFindings.sort(Comparator.comparingInt(finding -> -finding.getCheck().getFixPriority()));
        if (hasPendingInitialRetention(openFindings)) {
            openFindings.removeIf(finding -> finding.getCheck().isWrongResult());
        }
        List<Finding> attemptedFindings = new ArrayList<>();
        EditSet candidate = editSet.copy();
        for (Finding finding : openFindings) {
            if (!isFixingIndividually || !hasDifferentEdits(candidate)) {
                addFix(finding, candidate);
                attemptedFindings.add(finding);
            }
        }
        if (!hasDifferentEdits(candidate)) {
            return escalateWrongResults(openFindings);
        }
        if (!tryApplyEdits(candidate)) {
            if (isFixingIndividually) {
                escalateStrategy(attemptedFindings.get(attemptedFindings.size() - 1));
            }
            isFixingIndividually = true;
        }
        return true;
    }

    /**
     * Returns true if one of {@code findings} requests a first retention that is not written yet.
     */
    private boolean hasPendingInitialRetention(List<Finding> findings) {
        EditSet candidate = editSet.copy();
        findings.stream()
                .filter(finding -> finding.getCheck().setsInitialRetention())
                .forEach(finding -> addFix(finding, candidate));
        return hasDifferentEdits(candidate);
    }

    /** Returns true if the accepted edits have a longer retention than {@code finding} requests. */
    boolean isOverruled(Finding finding) {
        return finding.getRetentionChanges().stream().anyMatch(editSet::exceedsChange);
    }

    /**
     * Advances each wrong result in {@code findings} to its next strategy, and returns false if
     * none had one left.
     */
    private boolean escalateWrongResults(List<Finding> findings) {
        boolean hasEscalated = false;
        for (Finding finding : findings) {
            if (finding.getCheck().isWrongResult() && getStrategy(finding) != FixStrategy.NONE) {
                escalateStrategy(finding);
                hasEscalated = true;
            }
        }
        return hasEscalated;
    }

    private void escalateStrategy(Finding finding) {
        FixStrategy current = getStrategy(finding);
        boolean requestsEventTime =
                finding.getRetentionChanges().stream()
                        .anyMatch(change ->
                                change.getRetention().hasOption(Retention.Option.EVENT_TIME));
        FixStrategy next = FixStrategy.NONE;
        if (current == FixStrategy.AS_REQUESTED && requestsEventTime) {
            next = FixStrategy.PROCESSING_TIME;
        } else if (current.compareTo(FixStrategy.NEVER_EXPIRE) < 0
                && finding.getCheck().canFixByDisablingExpiry(finding)) {
            next = FixStrategy.NEVER_EXPIRE;
        }
        strategies.put(new FindingKey(finding), next);
    }

    private FixStrategy getStrategy(Finding finding) {
        return strategies.getOrDefault(new FindingKey(finding), FixStrategy.AS_REQUESTED);
    }

    private void addFix(Finding finding, EditSet candidate) {
        FixStrategy strategy = getStrategy(finding);
        if (strategy != FixStrategy.NONE) {

            FixBuilder fix =
                    new FindingFixBuilder(
                            finding, candidate, currentReport.jobs(), retentionPreserver, strategy);
            finding.getCheck().addFix(finding, fix);
        }
    }

    private boolean hasDifferentEdits(EditSet candidate) {
        return !candidate.computeEdits().keySet().equals(editSet.computeEdits().keySet());
    }

    /**
     * Plans the scripts with the edits of {@code candidate} and makes it current. Returns false,
     * and changes nothing, if a statement would no longer plan.
     */
    private boolean tryApplyEdits(EditSet candidate) {
        List<Edit> edits = List.copyOf(candidate.computeEdits().keySet());
        List<Script> editedScripts =
                scripts.stream()
                        .map(script -> new Script(script.getText().withEdits(edits)))
                        .collect(toList());
        Report editedReport = planner.apply(editedScripts);
        if (editedReport.failures().size() > originalReport.failures().size()) {
            return false;
        }
        editSet = candidate;
        currentReport = editedReport;
        return true;
    }
}
