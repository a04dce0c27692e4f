// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.scopedttl.position.SourcePosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The retention changes between two reports, and the savepoint compatibility of their jobs. */
public final class ReportDiff {
    private final @Nullable String flinkVersion;
    private final Target.@Nullable Backend backend;
    private final List<String> lines = new ArrayList<>();
    private final List<RestoreCompatibility> compatibilities = new ArrayList<>();
    private boolean changed;

    private ReportDiff(@Nullable String flinkVersion, Target.@Nullable Backend backend) {
        this.flinkVersion = flinkVersion;
        this.backend = backend;
    }

    public static ReportDiff compareReports(Report previous, Report current, Target target) {
        return compareReports(previous, current, target.getFlinkVersion(), target.getBackend());
    }

    /**
     * Compares two reports. A null {@code flinkVersion} or {@code backend} defaults to that of the
     * new job.
     */
    public static ReportDiff compareReports(
            Report previous,
            Report current,
            @Nullable String flinkVersion,
            Target.@Nullable Backend backend) {
        ReportDiff diff = new ReportDiff(flinkVersion, backend);
        diff.addJobDiffs("", matchJobs(previous.jobs(), current.jobs()));
        return diff.appendStubNotice(previous, current);
    }

    /** Compares reports of multiple scripts, matching the scripts by name. */
    public static ReportDiff compareByScript(
            Report previous,
            Function<Job, String> oldNames,
            Report current,
            Function<Job, String> newNames,
            @Nullable String flinkVersion,
            Target.@Nullable Backend backend) {
        Map<String, List<Job>> before = previous.jobs().stream().collect(groupingBy(oldNames));
        Map<String, List<Job>> after = current.jobs().stream().collect(groupingBy(newNames));
        ReportDiff diff = new ReportDiff(flinkVersion, backend);
        Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted()
                .forEach(script -> {
                    List<Job> oldJobs = before.getOrDefault(script, List.of());
                    List<Job> newJobs = after.getOrDefault(script, List.of());
                    diff.addJobDiffs(script + ": ", matchJobs(oldJobs, newJobs));
                });
        return diff.appendStubNotice(previous, current);
    }

    private static ListMatcher<Job, Job> matchJobs(List<Job> previous, List<Job> current) {
        BiPredicate<Job, Job> sameSinks = ListMatcher.haveEqualKeys(Job::getSinkTables);
        ListMatcher<Job, Job> jobs =
                new ListMatcher<>(previous, current)
                        .matchBy(sameSinks.and(ListMatcher.haveEqualKeys(Job::getScriptName)))
                        .matchBy(sameSinks)
                        .matchBy(ReportDiff::hasCommonSink);
        if (jobs.getUnmatchedLeft().size() == 1 && jobs.getUnmatchedRight().size() == 1) {
            jobs.matchBy((oldJob, newJob) -> true);
        }
        return jobs;
    }

    private static boolean hasCommonSink(Job first, Job second) {
        return !Collections.disjoint(first.getSinkTables(), second.getSinkTables());
    }

    private ReportDiff appendStubNotice(Report previous, Report current) {
        if (!lines.isEmpty()
                && !(previous.getStubbedTables().isEmpty()
                        && current.getStubbedTables().isEmpty())) {
            lines.add("This rests on stand-ins for connectors.");
        }
        return this;
    }

    private void addJobDiffs(String heading, ListMatcher<Job, Job> jobs) {
        jobs.getPairs().forEach((previous, current) -> compareJobs(heading, previous, current));
        jobs.getUnmatchedLeft().forEach(job -> lines.add(heading + "Removed: " + job));
        jobs.getUnmatchedRight().forEach(job -> lines.add(heading + "Added: " + job));
        changed |= !jobs.getUnmatchedLeft().isEmpty() || !jobs.getUnmatchedRight().isEmpty();
    }

    private void compareJobs(String heading, Job previous, Job current) {
        List<String> changes = describeOperatorChanges(previous, current);
        RestoreEnvironment environment =
                new RestoreEnvironment(previous, current, flinkVersion, backend);
        RestoreCompatibility restore = new RestoreCompatibility(previous, current, environment);
        compatibilities.add(restore);
        boolean differs = !changes.isEmpty() || restore.isChanged();
        changed |= differs;
        if (differs
                || environment.hasFlinkVersionChange()
                || environment.findRejectionReason().isPresent()) {
            lines.add(heading + StringUtils.capitalize(current.toString()) + ":");
            lines.addAll(changes);
            lines.add(
                    "  "
                            + environment
                            + ", its savepoint "
                            + formatCompatibility(restore.getCompatibility())
                            + (restore.getReasons().isEmpty() ? "." : ":"));
            restore.getReasons().forEach(reason -> lines.add("    " + reason));
        }
    }

    private static List<String> describeOperatorChanges(Job previous, Job current) {
        ListMatcher<Operator, Operator> operators =
                OperatorMatcher.matchStatefulOperators(previous, current);
        List<String> changes = new ArrayList<>();
        operators
                .getPairs()
                .forEach((before, after) -> {
                    if (!before.getRetentions().equals(after.getRetentions())) {
                        String change = formatRetentions(before) + " -> " + formatRetentions(after);
                        changes.add("  " + after + ": " + change + formatPositionSuffix(after));
                    }
                });
        for (Operator removed : operators.getUnmatchedLeft()) {
            changes.add("  " + removed + ": removed, had " + formatRetentions(removed));
        }
        for (Operator added : operators.getUnmatchedRight()) {
            changes.add(
                    "  "
                            + added
                            + ": added, with "
                            + formatRetentions(added)
                            + formatPositionSuffix(added));
        }
        return changes;
    }

    private static String formatCompatibility(RestoreCompatibility.Compatibility compatibility) {
        if (compatibility == RestoreCompatibility.Compatibility.UNCERTAIN) {
            return "may not restore as meant";
        }
        return compatibility == RestoreCompatibility.Compatibility.RESTORES
                ? "restores"
                : "will not restore";
    }

    private static String formatPositionSuffix(Operator operator) {
        return operator.getPosition().equals(SourcePosition.UNKNOWN)
                ? ""
                : " (" + operator.getPosition() + ")";
    }

    private static String formatRetentions(Operator operator) {
        return StringUtils.join(operator.getRetentions(), " and ");
    }

    /**
     * Returns true if a retention, the set of stateful operators or the savepoint compatibility has
     * changed.
     */
    public boolean hasChanges() {
        return changed;
    }

    /** Returns one result for each job that is in both reports. */
    public List<RestoreCompatibility> getCompatibilities() {
        return List.copyOf(compatibilities);
    }

    @Override
    public String toString() {
        return !lines.isEmpty()
                ? lines.stream()
                        .map(ReportText::replaceControlCharacters)
                        .collect(joining("\n", "", "\n"))
                : "No retention has changed, and savepoints fit as before.\n";
    }
}
