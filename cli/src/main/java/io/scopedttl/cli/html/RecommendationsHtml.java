// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import io.scopedttl.cli.advice.JobStateStats;
import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.cli.advice.ScopeRecommendation;
import io.scopedttl.cli.format.RecommendationsText;
import io.scopedttl.position.SourcePosition;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.lang3.StringUtils;

/** Renders retention recommendations as the left pane of the HTML page. */
final class RecommendationsHtml {
    private final StringBuilder html = new StringBuilder();

    private RecommendationsHtml() {}

    static String renderRecommendations(RetentionRecommendations recommendations) {
        RecommendationsHtml page = new RecommendationsHtml();
        recommendations.jobs.forEach(page::addJob);
        for (ScopeRecommendation scope : recommendations.scopes) {
            page.appendMarkup(
                    "<section class='advice'><h2 tabindex='0' data-line='%s'>%s <span class='note'>now %s</span></h2><p class='verdict'>%s</p>",
                    Html.getLineId(scope.position),
                    StringUtils.capitalize(scope.scopeDescription),
                    scope.retention,
                    scope.getExplanation());
            page.html.append(CurvePlots.renderSvg(scope, recommendations.maxMissRatio));
            page.appendMarkup("<details><summary>As a table</summary>");
            page.addTable(RecommendationsText.createTable(scope), row -> scope.position);
            page.appendMarkup("</details></section>");
        }
        if (!recommendations.edits.isEmpty()) {
            page.appendMarkup("<h2>Edits, which belong together</h2>");
        }
        recommendations.edits.forEach(edit ->
                page.appendMarkup(
                        "<p class='edit' tabindex='0' data-line='%s'><code>%s</code></p>",
                        Html.getLineId(edit.getStart()), edit));
        return page.html.toString();
    }

    private void appendMarkup(String markup, Object... values) {
        html.append(Html.formatEscaped(markup, values));
    }

    private void addJob(JobStateStats job) {
        appendMarkup(
                "<section class='advice'><h2 tabindex='0' data-line='%s'>%s <span class='note'>%s</span></h2>",
                Html.getLineId(job.position),
                StringUtils.capitalize(job.name),
                RecommendationsText.formatObservation(job));
        addTable(RecommendationsText.createTable(job), row -> job.usageRows.get(row).position);
        job.warnings.forEach(warning -> appendMarkup("<p class='finding'>%s</p>", warning));
        appendMarkup("</section>");
    }

    private void addTable(List<List<String>> rows, IntFunction<SourcePosition> positions) {
        appendMarkup("<div class='figures'><table><tr class='job'>");
        rows.getFirst().forEach(heading -> appendMarkup("<th>%s</th>", heading));
        for (int row = 1; row < rows.size(); row++) {
            appendMarkup(
                    "</tr><tr tabindex='0' data-line='%s'>",
                    Html.getLineId(positions.apply(row - 1)));
            rows.get(row).forEach(cell -> appendMarkup("<td>%s</td>", cell));
        }
        appendMarkup("</tr></table></div>");
    }
}
