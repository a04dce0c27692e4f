// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.Retention;
import java.beans.ConstructorProperties;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The effective retentions and the findings of a set of planned jobs. All output formats are
 * derived from it.
 */
public final class Report {
    @JsonProperty("jobs")
    private final List<Job> jobs;

    @JsonProperty("findings")
    private final List<Finding> findings;

    @JsonProperty("standIns")
    private final List<StubbedTable> stubbedTables;

    @ConstructorProperties({"jobs", "findings", "standIns"})
    public Report(List<Job> jobs, List<Finding> findings, List<StubbedTable> stubbedTables) {
        this.jobs = List.copyOf(jobs);
        // Deduplicate the findings of a view that several jobs read.
        this.findings =
                findings.stream()
                        .distinct()
                        .sorted(Comparator.comparing(Finding::getPosition))
                        .collect(Collectors.toUnmodifiableList());
        this.stubbedTables = List.copyOf(stubbedTables);
    }

    /** Parses the output of {@link #toJson} from this or an earlier version. */
    public static Report fromJson(String json) {
        return ReportJson.parseReport(json);
    }

    /** Merges several reports into one. */
    public static Report of(List<Report> reports) {
        List<Job> jobs = new ArrayList<>();
        List<Finding> findings = new ArrayList<>();
        Map<String, StubbedTable> stubbedTables = new TreeMap<>();
        for (Report report : reports) {
            jobs.addAll(report.jobs);
            findings.addAll(report.findings);
            report.stubbedTables.forEach(
                    table -> stubbedTables.putIfAbsent(table.toString(), table));
        }
        return new Report(jobs, findings, List.copyOf(stubbedTables.values()));
    }

    public List<Job> jobs() {
        return jobs;
    }

    public List<Finding> findings() {
        return findings;
    }

    /** Returns the findings for statements that could not be planned. */
    public List<Finding> failures() {
        return findings.stream()
                .filter(finding -> finding.getCheck().isPlanningFailure())
                .collect(toList());
    }

    /** Returns the tables that were planned with a stub instead of their connector. */
    public List<StubbedTable> getStubbedTables() {
        return stubbedTables;
    }

    /** Returns a copy without the findings of {@code checks}. */
    public Report withoutFindings(Collection<Check> checks) {
        return new Report(
                jobs,
                findings.stream()
                        .filter(finding -> !checks.contains(finding.getCheck()))
                        .collect(toList()),
                stubbedTables);
    }

    /**
     * Returns a copy with an additional finding for each retention that exceeds {@code maximum}.
     */
    public Report withMaximum(Duration maximum) {
        List<Finding> allFindings = new ArrayList<>(findings);
        for (Job job : jobs) {
            new OverMaximumCheck()
                    .checkJob(job, Retention.of(maximum)).stream()
                            .filter(finding -> !job.isSuppressed(finding))
                            .forEach(allFindings::add);
        }
        return new Report(jobs, allFindings, stubbedTables);
    }

    /**
     * Returns a copy in which the findings of one cause are one finding, with the edits of all.
     * Call it last, after findings have been filtered and have got their edits.
     */
    public Report mergeFindings() {
        return new Report(jobs, FindingMerger.mergeFindings(findings), stubbedTables);
    }

    public String toJson() {
        return ReportJson.toJson(this);
    }

    /** Formats the report as plain text for a terminal. */
    @Override
    public String toString() {
        return ReportText.formatReport(this);
    }
}
