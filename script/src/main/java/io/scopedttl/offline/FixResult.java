// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.fix.FileChange;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import java.util.List;

/** The file changes that {@link ScriptFixer} has computed, and the reports that led to them. */
public final class FixResult {
    private final List<Report> reports;
    private final List<FileChange> changes;
    private final List<String> variableErrors;

    FixResult(List<Report> reports, List<FileChange> changes, List<String> variableErrors) {
        this.reports = List.copyOf(reports);
        this.changes = List.copyOf(changes);
        this.variableErrors = List.copyOf(variableErrors);
    }

    /** Returns the report of the original scripts, followed by the report after each round. */
    public List<Report> getReports() {
        return reports;
    }

    /** Returns the report of the scripts with all changes. */
    public Report getFinalReport() {
        return reports.get(reports.size() - 1);
    }

    /** Returns the findings whose edits were applied. */
    public List<Finding> getFixedFindings() {
        return reports.subList(0, reports.size() - 1).stream()
                .flatMap(report -> report.findings().stream())
                .filter(finding -> !finding.edits().isEmpty())
                .collect(toList());
    }

    public List<FileChange> getChanges() {
        return changes;
    }

    /** Returns a message for each remaining finding whose edit belongs in a variable's value. */
    public List<String> getVariableErrors() {
        return variableErrors;
    }
}
