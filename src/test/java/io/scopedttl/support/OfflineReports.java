// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import io.scopedttl.ScriptPlanner;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * Creates reports for SQL over the tables of offline.sql, whose connectors are not on the class
 * path.
 */
public final class OfflineReports {
    private OfflineReports() {}

    public static ScriptPlanner createPlanner(Path directory) throws IOException {
        return new ScriptPlanner()
                .init(
                        Files.writeString(
                                directory.resolve("tables.sql"),
                                SqlScripts.readResource("/offline.sql")));
    }

    public static Report createReport(Path directory, String sql) throws IOException {
        return createPlanner(directory)
                .report(Files.writeString(directory.resolve("job.sql"), sql));
    }

    public static List<String> getFindingCodes(Report report) {
        return report.findings().stream().map(Finding::getCode).toList();
    }

    /**
     * Returns {@code script} with all edits in {@code report} applied, from the last position to
     * the first.
     */
    public static String applyEdits(String script, Report report) {
        List<String> lines = List.of(script.split("(?<=\\n)"));
        ToIntFunction<SourcePosition> offset =
                position ->
                        String.join("", lines.subList(0, position.getLine() - 1)).length()
                                + position.getColumn()
                                - 1;
        StringBuilder edited = new StringBuilder(script);
        report.findings().stream()
                .flatMap(finding -> finding.edits().stream())
                .distinct()
                .sorted(Comparator.comparing(Edit::getStart).thenComparing(Edit::getEnd).reversed())
                .forEach(edit ->
                        edited.replace(
                                offset.applyAsInt(edit.getStart()),
                                offset.applyAsInt(edit.getEnd()),
                                edit.getText()));
        return edited.toString();
    }
}
