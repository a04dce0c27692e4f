// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import static java.util.stream.Collectors.joining;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.ReportText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Formats findings and their edits as lines of text. */
public final class FindingsText {
    private FindingsText() {}

    /** Formats {@code findings} for a terminal. */
    public static String formatForTerminal(List<Finding> findings) {
        return findings.stream()
                .flatMap(finding -> formatLines(finding.toString(), finding))
                .map(line -> line + "\n")
                .collect(joining());
    }

    /** Formats {@code findings} whose edits have been applied, for a terminal. */
    public static String formatAsFixed(List<Finding> findings) {
        return findings.stream()
                .flatMap(finding ->
                        formatLines(
                                "%s: fixed: %s [%s]"
                                        .formatted(
                                                finding.getPosition(),
                                                finding.text(),
                                                finding.getCode()),
                                finding))
                .map(line -> line + "\n")
                .collect(joining());
    }

    /** Formats {@code findings} as GitHub Actions workflow commands that annotate files. */
    public static String formatForGithub(List<Finding> findings) {
        StringBuilder commands = new StringBuilder();
        for (Finding finding : findings) {
            SourcePosition position = finding.getPosition();
            List<String> properties = new ArrayList<>();
            if (position.getFile() != null) {
                String file =
                        escapeCommandData(ReportText.replaceControlCharacters(position.getFile()));
                properties.add("file=" + file.replace(":", "%3A").replace(",", "%2C"));
            }
            if (position.getLine() > 0) {
                properties.add(
                        "line=" + position.getLine() + ",col=" + Math.max(1, position.getColumn()));
            }
            properties.add("title=" + finding.getCode());
            commands.append(
                    String.format(
                            "::%s %s::%s\n",
                            finding.getCheck().getSeverity(),
                            String.join(",", properties),
                            escapeCommandData(
                                    formatLines(finding.text(), finding).collect(joining("\n")))));
        }
        return commands.toString();
    }

    private static Stream<String> formatLines(String firstLine, Finding finding) {
        return Stream.concat(
                        Stream.of(firstLine),
                        finding.edits().stream()
                                .map(edit -> "  " + StringUtils.normalizeSpace(edit.toString())))
                .map(ReportText::replaceControlCharacters);
    }

    private static String escapeCommandData(String text) {
        return text.replace("%", "%25").replace("\n", "%0A");
    }
}
