// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportText;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.report.check.NotPlannedCheck;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.SourceListing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** Renders a report as a self-contained HTML page that shows each job's graph next to the SQL. */
public final class ReportHtml {
    private static final List<String> SCRIPTS =
            List.of("edges.js", "zoom.js", "search.js", "page.js");

    /** Longer lists are collapsed, so that the graph stays in the viewport. */
    private static final int MAX_EXPANDED_ITEMS = 4;

    private final Report report;
    private final StringBuilder html = new StringBuilder();

    private ReportHtml(Report report) {
        this.report = report;
    }

    /**
     * Renders {@code report} next to the SQL of {@code scripts}, without their connector options.
     */
    public static String renderPage(Report report, List<Path> scripts) {
        return renderPage(report, "", createListings(scripts));
    }

    /** Renders a page with the recommendations followed by the report. */
    public static String renderPage(RetentionRecommendations recommendations, List<Path> scripts) {
        return renderPage(
                recommendations.report,
                RecommendationsHtml.renderRecommendations(recommendations),
                createListings(scripts));
    }

    private static Map<String, List<String>> createListings(List<Path> scripts) {
        Map<String, List<String>> listings = new LinkedHashMap<>();
        for (Path file : scripts) {
            if (Files.isRegularFile(file)) {
                listings.put(
                        file.toString(),
                        SourceListing.formatLines(new Script(ScriptText.readFile(file))));
            }
        }
        return listings;
    }

    private static String renderPage(
            Report report, String headerHtml, Map<String, List<String>> sql) {
        ReportHtml page = new ReportHtml(report);
        page.html.append("<main><div id=\"jobs\">").append(headerHtml);
        page.addSummary();
        report.jobs().forEach(page::addJob);
        page.html.append("</div><div id=\"sql\">");
        sql.forEach(page::addFile);
        page.html.append("</div></main>");
        // Insert user text last, so that it cannot be matched as a template placeholder.
        return readResource("page.html")
                .replace("<style></style>", "<style>\n" + readResource("page.css") + "</style>")
                .replace(
                        "<script></script>",
                        SCRIPTS.stream()
                                .map(ReportHtml::readResource)
                                .collect(joining("\n", "<script type=\"module\">\n", "</script>")))
                .replace("<main></main>", page.html);
    }

    private static String readResource(String name) {
        try {
            return IOUtils.toString(ReportHtml.class.getResource(name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void appendMarkup(String markup, Object... values) {
        html.append(Html.formatEscaped(markup, values));
    }

    private void addSummary() {
        List<Finding> failures = report.failures();
        addFindings(
                failures, Html.formatCount(failures.size(), "statement") + " could not be planned");
        List<Finding> otherFindings =
                report.withoutFindings(List.of(new NotPlannedCheck())).findings();
        addFindings(otherFindings, Html.formatCount(otherFindings.size(), "finding"));
        String stubbedTables = StringUtils.join(report.getStubbedTables(), ", ");
        if (report.getStubbedTables().size() > MAX_EXPANDED_ITEMS) {
            appendMarkup(
                    "<details class='note'><summary>Planned with %s stand-ins</summary>%s</details>",
                    report.getStubbedTables().size(), stubbedTables);
        } else if (!stubbedTables.isEmpty()) {
            appendMarkup("<p class='note'>Planned with stand-ins for %s.</p>", stubbedTables);
        }
        if (report.jobs().isEmpty() && failures.isEmpty()) {
            appendMarkup("<p>No statement starts a job.</p>");
        }
    }

    private void addFindings(List<Finding> findings, String summary) {
        if (findings.isEmpty()) {
            return;
        }
        appendMarkup(
                "<details %s><summary>%s</summary>",
                findings.size() <= MAX_EXPANDED_ITEMS || report.jobs().isEmpty() ? "open" : "",
                summary);
        for (Finding finding : findings) {
            appendMarkup(
                    "<p class='finding %s' tabindex='0' data-line='%s'><b>%s</b> %s <code>[%s]</code></p>",
                    finding.getCheck().getSeverity(),
                    Html.getLineId(finding.getPosition()),
                    finding.getPosition() + ": " + finding.getCheck().getSeverity() + ":",
                    finding.text(),
                    finding.getCode());
        }
        appendMarkup("</details>");
    }

    private void addJob(Job job) {
        int sinkCount = job.getSinkTables().size();
        appendMarkup(
                "<section><h2 tabindex='0' data-line='%s'>%s <span class='note'>%s</span></h2>",
                Html.getLineId(job.getPosition()),
                sinkCount > MAX_EXPANDED_ITEMS
                        ? "Insert into " + sinkCount + " tables"
                        : StringUtils.capitalize(job.toString()),
                job.getPosition() + ReportText.formatTarget(job));
        if (job.isBatch()) {
            appendMarkup("<p class='note'>Batch mode ignores hints.</p></section>");
            return;
        }
        html.append(JobGraphHtml.renderGraph(job)).append("<table>");
        for (Fragment fragment : job.getFragments()) {
            if (fragment.isScope() || !job.getStatefulOperators(fragment).isEmpty()) {
                addFragment(job, fragment);
            }
        }
        html.append("</table>");
        job.getConnectorStates().forEach(state -> appendMarkup("<p class='note'>%s.</p>", state));
        html.append("</section>");
    }

    private void addFragment(Job job, Fragment fragment) {
        appendMarkup(
                "<tbody><tr class='%s' tabindex='0' data-line='%s'><th colspan='5'>%s <span class='note'>%s; %s</span></th></tr>",
                Html.getColorClass(fragment),
                Html.getLineId(fragment.getPosition()),
                fragment.getRetention(),
                RetentionOrigin.describeFragment(fragment),
                ReportText.formatOutputMode(job, fragment));
        for (Operator operator : job.getStatefulOperators(fragment)) {
            for (List<String> row : ReportText.createStateRows(job, operator)) {
                appendMarkup("<tr tabindex='0' data-id='%s'>", operator.getId());
                row.forEach(cell -> appendMarkup("<td>%s</td>", cell));
                appendMarkup("</tr>");
            }
        }
        appendMarkup("</tbody>");
    }

    private void addFile(String file, List<String> lines) {
        Map<String, String> colorClasses = new HashMap<>();
        for (Job job : report.jobs()) {
            for (Fragment fragment : job.getFragments()) {
                colorClasses.putIfAbsent(
                        Html.getLineId(fragment.getPosition()), Html.getColorClass(fragment));
            }
        }
        appendMarkup("<h2>%s</h2><ol>", file);
        for (int i = 0; i < lines.size(); i++) {
            boolean isRedundantBlankLine =
                    lines.get(i).isBlank() && (i == 0 || lines.get(i - 1).isBlank());
            String name = Html.getLineId(new SourcePosition(file, i + 1, 1, null));
            if (!isRedundantBlankLine) {
                appendMarkup(
                        "<li class='%s' data-number='%s' data-name='%s'>%s</li>",
                        colorClasses.getOrDefault(name, ""), i + 1, name, lines.get(i));
            }
        }
        appendMarkup("</ol>");
    }
}
