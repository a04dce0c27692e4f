// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Check;
import io.scopedttl.report.CheckRegistry;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Runs the registered checks on planned jobs or on an option. */
public final class CheckRunner {
    private CheckRunner() {}

    /** Returns the findings of each {@link PlanCheck} for {@code job} that are not suppressed. */
    public static List<Finding> checkJob(Job job) {
        return checkJobs(List.of(job));
    }

    /** Returns {@code report} with the findings of its jobs, which are checked as one pipeline. */
    public static Report addPlanFindings(Report report) {
        List<Finding> findings = new ArrayList<>(checkJobs(report.jobs()));
        findings.addAll(report.findings());
        return new Report(report.jobs(), findings, report.getStubbedTables());
    }

    /** Returns true if {@link #addPlanFindings} would report {@code finding} of a planned job. */
    public static boolean isPlanFinding(Finding finding) {
        return finding.getCheck() instanceof PlanCheck;
    }

    private static List<Finding> checkJobs(List<Job> jobs) {
        List<Finding> findings = new ArrayList<>();
        for (CheckContext context : CheckContext.createContexts(jobs)) {
            runPlanChecks(context).stream()
                    .filter(finding -> !isSuppressed(context, finding))
                    .map(finding -> BoundedAlternatives.addAlternatives(context, finding))
                    .forEach(findings::add);
        }
        return findings;
    }

    /** A finding about the writer of a table can be suppressed in the writer's job too. */
    private static boolean isSuppressed(CheckContext context, Finding finding) {
        return context.job.isSuppressed(finding)
                || finding.findContext()
                        .filter(subject -> subject.getJob().isSuppressed(finding))
                        .isPresent();
    }

    /**
     * Runs each {@link PlanCheck} on the inputs, fragments and operators of a job. A report keeps
     * this order for findings at the same position.
     */
    private static List<Finding> runPlanChecks(CheckContext context) {
        Job job = context.job;
        List<PlanCheck> checks =
                findChecks(PlanCheck.class)
                        .sorted(Comparator.comparingInt(PlanCheck::getRunOrder))
                        .collect(toList());

        List<Finding> findings = new ArrayList<>();
        for (Operator operator : job.getOperators()) {
            for (int input = 0; input < operator.countStatefulInputs(); input++) {
                for (PlanCheck check : checks) {
                    findings.addAll(check.checkInput(context, operator, input));
                }
            }
        }
        for (Fragment fragment : job.getFragments()) {
            checks.forEach(check -> findings.addAll(check.checkFragment(context, fragment)));
        }
        for (Operator operator : job.getStatefulOperators()) {
            if (operator.getCategory() != OperatorCategory.PARTIAL_AGGREGATE) {
                checks.forEach(check -> findings.addAll(check.checkOperator(context, operator)));
            }
        }
        return findings;
    }

    /** Runs each {@link OptionCheck} on {@code option}. */
    public static List<Finding> checkOption(OptionSetting option) {
        return findChecks(OptionCheck.class)
                .flatMap(check -> check.checkOption(option).stream())
                .collect(toList());
    }

    private static <T extends Check> Stream<T> findChecks(Class<T> type) {
        return CheckRegistry.getChecks().stream().filter(type::isInstance).map(type::cast);
    }
}
