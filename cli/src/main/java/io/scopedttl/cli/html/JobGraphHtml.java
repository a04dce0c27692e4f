// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import static java.util.stream.Collectors.joining;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.ReportText;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Renders a job's operators as nodes in a CSS grid, with one color per fragment. Label sizes are
 * known only in the browser, so it sizes the nodes and the page's JavaScript draws the edges.
 */
final class JobGraphHtml {
    private JobGraphHtml() {}

    static String renderGraph(Job job) {
        JobLayout layout = JobLayout.of(job);
        return Html.formatEscaped(
                        "<figure><figcaption><span>%s</span><output></output>"
                                + "<button name='out' aria-label='Zoom out' title='Zoom out (-)'>&minus;</button>"
                                + "<button name='in' aria-label='Zoom in' title='Zoom in (+, or Ctrl and the wheel)'>+</button>"
                                + "<button name='fit' title='Show the whole job (0)'>Fit</button></figcaption>"
                                + "<div class='pane' tabindex='0' role='group' aria-label='%s'><div class='sheet'><div class='graph'><svg></svg>",
                        Html.formatCount(job.getOperators().size(), "operator"), job)
                + job.getOperators().stream()
                        .map(operator -> renderOperator(job, operator, layout))
                        .collect(joining("\n"))
                + "</div></div></div></figure>";
    }

    private static String renderOperator(Job job, Operator operator, JobLayout layout) {
        boolean stateless = operator.getStates().isEmpty();
        return Html.formatEscaped(
                "<div class='operator %s %s' tabindex='0' data-id='%s' data-inputs='%s' data-line='%s' style='grid-area: %s / %s' title='%s'>"
                        + "<p>%s</p> <p class='note'>%s</p> <p><span class='retention'>%s</span> <small class='note'>%s</small></p></div>",
                stateless ? "stateless" : Html.getColorClass(job.getFragment(operator)),
                operator.isAppendOnly() ? "appends" : "updates",
                operator.getId(),
                operator.getInputIds(),
                Html.getLineId(operator.getPosition().orElse(job.getPosition())),
                layout.getRow(operator) + 1,
                layout.getColumn(operator) + 1,
                formatTooltip(job, operator),
                stateless && operator.getTable() != null ? operator.getTable() : operator,
                formatInputs(job, operator),
                formatRetention(operator),
                operator.getPosition().getLine() == 0
                        ? ""
                        : "line " + operator.getPosition().getLine());
    }

    /**
     * Returns the input labels that distinguish the joins of a chain; empty for an operator with
     * fewer than two states.
     */
    private static String formatInputs(Job job, Operator operator) {
        if (operator.getStates().size() < 2) {
            return "";
        }
        return IntStream.range(0, operator.getInputIds().size())
                .mapToObj(input -> formatInput(job, operator, input))
                .collect(joining(" | "));
    }

    private static String formatInput(Job job, Operator operator, int input) {
        List<String> tables = job.findInputTables(operator, input);
        if (tables.isEmpty()) {
            return job.getInput(operator, input).getName();
        }
        return tables.size() == 1 ? tables.getFirst() : tables.size() + " tables";
    }

    private static String formatRetention(Operator operator) {
        if (operator.getCategory() == OperatorCategory.CLEANS_UP_BY_TIME) {
            return "cleans up by time";
        }
        if (operator.getStates().isEmpty()
                && (operator.getCategory() == OperatorCategory.SOURCE
                        || operator.getCategory() == OperatorCategory.SINK)) {
            return operator.getCategory().name().toLowerCase(Locale.ROOT);
        }
        return operator.getStates().stream()
                .map(state -> state.getRetention().toString())
                .collect(joining(" | "));
    }

    /**
     * Returns the tooltip text. The page's search includes it, so the last cell of each row is
     * omitted: its line numbers would match numeric queries.
     */
    private static String formatTooltip(Job job, Operator operator) {
        Stream<String> states =
                ReportText.createStateRows(job, operator).stream()
                        .map(row ->
                                row.subList(0, row.size() - 1).stream()
                                        .filter(cell -> !cell.isEmpty())
                                        .collect(joining("; ")));
        return Stream.concat(
                        states,
                        Stream.ofNullable(operator.getPosition().getView())
                                .map(view -> "in " + view))
                .collect(joining("\n"));
    }
}
