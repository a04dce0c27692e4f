// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.joining;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Formats a report as plain text. */
public final class ReportText {

    private ReportText() {}

    public static String formatReport(Report report) {
        List<String> lines = new ArrayList<>();
        for (Job job : report.jobs()) {
            lines.add(
                    (job.getPosition().getLine() == 0 ? "" : job.getPosition() + ": ")
                            + job
                            + formatTarget(job));
            addJob(job, lines);
            lines.add("");
        }
        if (report.jobs().isEmpty()) {
            lines.add(
                    report.failures().isEmpty()
                            ? "No statement starts a job."
                            : "No job could be planned.");
        }
        if (!report.getStubbedTables().isEmpty()) {
            lines.add("Planned with stand-ins for:");
            report.getStubbedTables().forEach(stubbedTable -> lines.add("  " + stubbedTable));
            lines.add("");
        }
        report.findings().stream()
                .filter(finding -> !finding.getCheck().isPlanningFailure())
                .forEach(finding -> lines.add(finding.toString()));
        return lines.stream()
                        .map(ReportText::replaceControlCharacters)
                        .collect(joining("\n"))
                        .strip()
                + "\n";
    }

    public static String formatTarget(Job job) {
        return job.getFlinkVersion() == null || job.getBackend() == null
                ? ""
                : ", on Flink " + job.getFlinkVersion() + " with " + job.getBackend();
    }

    /**
     * Replaces control characters, which a quoted identifier can contain and a terminal would
     * interpret.
     */
    public static String replaceControlCharacters(Object line) {
        return line.toString().replaceAll("\\p{Cc}", "\uFFFD");
    }

    private static void addJob(Job job, List<String> lines) {
        int initialLineCount = lines.size();
        for (Fragment fragment : job.getFragments()) {
            List<Operator> stateful = job.getStatefulOperators(fragment);
            if (fragment.isScope() || !stateful.isEmpty()) {
                lines.add(
                        String.format(
                                "  Fragment %s: %s; %s",
                                fragment.getRetention(),
                                RetentionOrigin.describeFragment(fragment),
                                formatOutputMode(job, fragment)));
                addStates(job, stateful, lines);
            }
        }
        for (Operator operator : job.getOperators()) {
            if (operator.getCategory() == OperatorCategory.CLEANS_UP_BY_TIME) {
                SourcePosition position = operator.getPosition().orElse(job.getPosition());
                lines.add("  " + operator + " at " + position + " cleans up by time");
            }
        }
        job.getConnectorStates().forEach(state -> lines.add("  " + state));
        if (lines.size() == initialLineCount) {
            lines.add(
                    job.isBatch()
                            ? "  Batch mode ignores hints."
                            : "  No operator keeps idle state.");
        }
    }

    public static String formatOutputMode(Job job, Fragment fragment) {
        if (job.getStatefulOperators(fragment).isEmpty()) {
            return "no state";
        }
        return fragment.isAppendOnly() ? "append-only output" : "updating output";
    }

    private static void addStates(Job job, List<Operator> operators, List<String> lines) {
        List<List<String>> rows = new ArrayList<>();
        operators.forEach(operator -> rows.addAll(createStateRows(job, operator)));
        addTable(rows, lines);
    }

    /** Appends {@code rows} to {@code lines} as an indented table with aligned columns. */
    public static void addTable(List<List<String>> rows, List<String> lines) {
        Map<Integer, Integer> widths = new HashMap<>();
        for (List<String> row : rows) {
            IntStream.range(0, row.size())
                    .forEach(i -> widths.merge(i, row.get(i).length(), Math::max));
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder("  ");
            for (int i = 0; i < row.size(); i++) {
                int width = widths.getOrDefault(i, 0);
                line.append(width == 0 ? "" : "  ").append(StringUtils.rightPad(row.get(i), width));
            }
            lines.add(line.toString().stripTrailing());
        }
    }

    /**
     * Returns one row per state of {@code operator}: name, source line, key, retention and
     * retention origin.
     */
    public static List<List<String>> createStateRows(Job job, Operator operator) {
        List<List<String>> rows = new ArrayList<>();
        for (State state : operator.getStates()) {
            rows.add(
                    List.of(
                            job.formatStateName(operator, rows.size())
                                    + (operator.isAddedByFlink() ? ", added by Flink" : ""),
                            formatLine(operator.getPosition(), job),
                            state.getKeyColumns().isEmpty()
                                    ? "no key"
                                    : "key " + String.join(", ", state.getKeyColumns()),
                            state.getRetention().toString(),
                            RetentionOrigin.of(job, operator, state).describeState()));
        }
        return rows;
    }

    /**
     * Formats the line of {@code position}, with its file if that differs from the file of {@code
     * job}.
     */
    private static String formatLine(SourcePosition position, Job job) {
        if (position.getLine() == 0) {
            return "";
        }
        boolean isInJobFile = Objects.equals(position.getFile(), job.getPosition().getFile());
        return (isInJobFile ? "line " : position.getFile() + ":") + position.getLine();
    }

    /** Returns the section that is added to Flink's EXPLAIN output for a hinted statement. */
    public static String formatExplainSection(Job job) {
        StringBuilder text = new StringBuilder();
        for (Fragment fragment : job.getFragments()) {
            List<Operator> stateful = job.getStatefulOperators(fragment);
            if (!stateful.isEmpty()) {
                text.append(
                        String.format(
                                "Fragment %s: %s%n",
                                fragment.getRetention(),
                                RetentionOrigin.describeFragment(fragment)));
            }
            stateful.forEach(operator -> text.append(formatExplainLine(job, operator)));
        }
        job.getConnectorStates().forEach(state -> text.append(String.format("%s%n", state)));
        return String.format(
                "== State Retention ==%n%s",
                text.length() == 0 ? String.format("No operator keeps idle state.%n") : text);
    }

    private static String formatExplainLine(Job job, Operator operator) {
        String stateOrigins =
                operator.getStates().stream()
                        .filter(state ->
                                state.getExtendingJoinId() != null || state.getSettingKey() != null)
                        .map(state ->
                                ", " + RetentionOrigin.of(job, operator, state).describeState())
                        .distinct()
                        .collect(joining());
        return String.format(
                "  %s(key=%s) ttl=%s %s%s%n",
                operator.getName(),
                operator.getStates().get(0).getKeyColumns(),
                operator.getRetentions(),
                operator.getAssignmentReason().name().toLowerCase(Locale.ROOT),
                stateOrigins);
    }
}
