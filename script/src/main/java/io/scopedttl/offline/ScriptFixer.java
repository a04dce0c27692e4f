// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.fix.FileChangeWriter;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import io.scopedttl.report.RetentionChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Applies the edits of a check to in-memory copies of the scripts, and checks the result. It writes
 * no file, and an instance serves one call.
 */
public final class ScriptFixer {
    /** The edits of the first round can expose findings, which the second round fixes. */
    private static final int MAX_ROUNDS = 2;

    private final ScriptBuffers buffers = new ScriptBuffers();
    private final ScriptChecker checker;

    /** Creates a fixer. The parameters are those of {@link ScriptChecker}. */
    public ScriptFixer(OfflinePlanner planner, UnaryOperator<Report> policy) {
        checker = new ScriptChecker(planner.withScriptReader(buffers::readScript), policy);
    }

    /**
     * Returns the changes that fix {@code scripts}. There are none if a statement cannot be
     * planned, because the effect of the edits on that statement is unknown.
     *
     * @param reportListener receives the report of each original script
     */
    public FixResult computeFixes(List<Path> scripts, BiConsumer<Path, Report> reportListener) {
        Report report = checker.checkScripts(scripts, reportListener);
        List<Report> reports = new ArrayList<>(List.of(report));
        for (int round = 0; round < MAX_ROUNDS && report.failures().isEmpty(); round++) {
            List<Edit> edits =
                    report.findings().stream()
                            .flatMap(finding -> finding.edits().stream())
                            .collect(toList());
            if (edits.isEmpty()) {
                break;
            }
            buffers.applyEdits(edits);
            report = checker.checkScripts(scripts, (script, scriptReport) -> {});
            if (!report.failures().isEmpty()) {
                throw FileChangeWriter.createError(
                        report.failures().stream()
                                .map(failure -> failure + " (after the edits)")
                                .collect(toList()));
            }
            reports.add(report);
        }
        List<String> variableErrors =
                report.findings().stream()
                        .filter(finding -> finding.edits().isEmpty())
                        .flatMap(this::findVariableErrors)
                        .distinct()
                        .collect(toList());
        return new FixResult(reports, buffers.getChanges(), variableErrors);
    }

    private Stream<String> findVariableErrors(Finding finding) {
        return finding.getRetentionChanges().stream()
                .map(RetentionChange::getSite)
                .map(site -> Optional.ofNullable(site.getHintPosition()).orElse(site.getAnchor()))
                .flatMap(position -> formatVariableError(finding, position).stream());
    }

    private Optional<String> formatVariableError(Finding finding, SourcePosition position) {
        return Optional.ofNullable(position.getFile())
                .flatMap(file -> buffers.readScript(Path.of(file)).findVariableAt(position))
                .map(variable ->
                        String.format(
                                "%s: Cannot fix %s, as the hint belongs in the value of %s. Change that value.",
                                position, finding.getCode(), variable));
    }
}
