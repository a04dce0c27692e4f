// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.fix.FixPlanner;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Report;
import io.scopedttl.report.check.CheckRunner;
import io.scopedttl.report.check.Pipeline;
import io.scopedttl.script.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates reports in which each finding has the edits that fix it. */
public final class ScriptChecker {
    private final OfflinePlanner planner;
    private final UnaryOperator<Report> policy;

    /** The reports of the current call's sessions, by the names and texts of their scripts. */
    private final Map<List<String>, Report> sessionReports = new HashMap<>();

    /**
     * Creates a checker.
     *
     * @param policy adds findings to each planned report, or removes findings from it
     */
    public ScriptChecker(OfflinePlanner planner, UnaryOperator<Report> policy) {
        this.planner = planner;
        this.policy = policy;
    }

    public Report checkScript(Path script) {
        return checkScripts(List.of(script), (path, report) -> {});
    }

    /**
     * Checks {@code scripts} as one pipeline, and passes the report of each to {@code
     * reportListener}. The fixes of scripts are computed together if one reads what another writes,
     * or if an edit changes an init script, because that edit affects each of them.
     */
    public Report checkScripts(List<Path> scripts, BiConsumer<Path, Report> reportListener) {
        sessionReports.clear();
        Map<Path, Report> plans = new LinkedHashMap<>();
        scripts.forEach(
                script -> plans.put(script, planner.applyToScripts(script, this::planSession)));
        List<Path> scriptsWithJobs =
                plans.keySet().stream()
                        .filter(script ->
                                !getJobs(plans, script).isEmpty()
                                        && !planner.isInitialScript(script))
                        .collect(toList());
        List<Report> jobReports = new ArrayList<>();
        Map<Path, Report> groupReports = new HashMap<>();
        for (List<Path> group : groupConnectedScripts(scriptsWithJobs, plans)) {
            Report report = checkTogether(group);
            jobReports.add(report);
            group.forEach(script -> groupReports.put(script, report));
        }
        List<Report> reports = new ArrayList<>(jobReports);
        if (jobReports.size() > 1 && hasInitialScriptEdit(Report.of(jobReports))) {
            reports.clear();
            reports.add(checkTogether(scriptsWithJobs));
        }
        plans.forEach((script, plan) -> {
            Report report = groupReports.get(script);
            if (report == null) {
                report =
                        planner.applyToScripts(
                                script,
                                session ->
                                        FixPlanner.addEdits(
                                                session,
                                                edited ->
                                                        checkPlans(List.of(planSession(edited)))));
                reports.add(report);
            }
            reportListener.accept(script, selectScriptReport(script, plan, report));
        });
        return Report.of(reports).mergeFindings();
    }

    private static List<Job> getJobs(Map<Path, Report> plans, Path script) {
        return Objects.requireNonNull(plans.get(script)).jobs();
    }

    /** Partitions {@code scripts} so that each writer is in the group of its readers. */
    private static Collection<List<Path>> groupConnectedScripts(
            List<Path> scripts, Map<Path, Report> plans) {
        Map<Job, Integer> scriptIndexes = new LinkedHashMap<>();
        for (int index = 0; index < scripts.size(); index++) {
            for (Job job : getJobs(plans, scripts.get(index))) {
                scriptIndexes.put(job, index);
            }
        }
        Pipeline pipeline = new Pipeline(List.copyOf(scriptIndexes.keySet()));
        List<Integer> groupIds =
                IntStream.range(0, scripts.size())
                        .boxed()
                        .collect(Collectors.toCollection(ArrayList::new));
        scriptIndexes.forEach((reader, readerIndex) -> {
            for (Job writer : pipeline.findWritingJobs(reader)) {
                Collections.replaceAll(
                        groupIds,
                        groupIds.get(readerIndex),
                        groupIds.get(Objects.requireNonNull(scriptIndexes.get(writer))));
            }
        });
        Map<Integer, List<Path>> groups = new LinkedHashMap<>();
        for (int index = 0; index < scripts.size(); index++) {
            groups.computeIfAbsent(groupIds.get(index), id -> new ArrayList<>())
                    .add(scripts.get(index));
        }
        return groups.values();
    }

    /**
     * Returns the {@code plan} of {@code script} with its findings from the report of its group.
     */
    private Report selectScriptReport(Path script, Report plan, Report groupReport) {
        Set<String> files =
                planner.prependInitialScripts(List.of(script)).stream()
                        .map(Path::toString)
                        .collect(toSet());
        List<Finding> findings =
                groupReport.findings().stream()
                        .filter(finding ->
                                finding.getPosition().getFile() == null
                                        || files.contains(finding.getPosition().getFile()))
                        .collect(toList());
        return new Report(plan.jobs(), findings, plan.getStubbedTables()).mergeFindings();
    }

    private boolean hasInitialScriptEdit(Report report) {
        Set<String> files =
                planner.getInitialScripts().stream().map(Path::toString).collect(toSet());
        return report.findings().stream()
                .flatMap(finding -> finding.edits().stream())
                .anyMatch(edit -> files.contains(edit.getStart().getFile()));
    }

    private Report checkTogether(List<Path> scripts) {
        return FixPlanner.addEdits(planner.readScripts(scripts), this::planSeparately);
    }

    /**
     * Plans each script in its own session, after the init scripts with which {@code scripts}
     * starts.
     */
    private Report planSeparately(List<Script> scripts) {
        int initialScriptCount = planner.getInitialScripts().size();
        List<Report> plans = new ArrayList<>();
        for (Script script : scripts.subList(initialScriptCount, scripts.size())) {
            List<Script> sessionScripts = new ArrayList<>(scripts.subList(0, initialScriptCount));
            sessionScripts.add(script);
            plans.add(planSession(sessionScripts));
        }
        return checkPlans(plans);
    }

    private Report checkPlans(List<Report> plans) {
        return policy.apply(CheckRunner.addPlanFindings(Report.of(plans)));
    }

    /**
     * Plans {@code scripts}, unless an earlier round of the search left them with the same text.
     */
    private Report planSession(List<Script> scripts) {
        List<String> key =
                scripts.stream()
                        .flatMap(script ->
                                Stream.of(script.getText().getFile(), script.getText().toString()))
                        .collect(toList());
        return sessionReports.computeIfAbsent(key, any -> planner.planSession(scripts));
    }
}
