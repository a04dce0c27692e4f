// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.CheckRegistry;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.ReportJson;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** Formats findings as SARIF 2.1.0 for code scanning. Edits are written as SARIF fixes. */
public final class FindingsSarif {
    private FindingsSarif() {}

    public static String formatFindings(List<Finding> findings) {
        ObjectNode log = JsonNodeFactory.instance.objectNode().put("version", "2.1.0");
        ObjectNode run = log.putArray("runs").addObject().put("columnKind", "utf16CodeUnits");
        ArrayNode rules =
                run.putObject("tool")
                        .putObject("driver")
                        .put("name", "scoped-ttl")
                        .putArray("rules");
        for (Check check : CheckRegistry.getChecks()) {
            rules.addObject()
                    .put("id", check.getCode())
                    .putObject("defaultConfiguration")
                    .put("level", check.getSeverity().toString());
        }
        ArrayNode results = run.putArray("results");
        findings.forEach(finding -> writeResult(finding, results.addObject()));
        return ReportJson.formatTree(log);
    }

    private static void writeResult(Finding finding, ObjectNode result) {
        result.put("ruleId", finding.getCode())
                .put("level", finding.getCheck().getSeverity().toString());

        // Escape brackets and braces, which SARIF interprets as links and placeholders.
        result.putObject("message")
                .put(
                        "text",
                        finding.text().replaceAll("[\\[\\]]", "\\\\$0").replaceAll("[{}]", "$0$0"));
        SourcePosition position = finding.getPosition();
        if (position.getFile() != null) {
            ObjectNode location =
                    putArtifactLocation(
                            position.getFile(),
                            result.putArray("locations").addObject().putObject("physicalLocation"));
            if (position.getLine() > 0) {
                putRegionStart(position, location.putObject("region"));
            }
        }
        if (!finding.edits().isEmpty()) {
            writeFix(finding.edits(), result.putArray("fixes").addObject());
        }
    }

    private static void writeFix(List<Edit> edits, ObjectNode fix) {
        ArrayNode changes = fix.putArray("artifactChanges");
        Map<String, ArrayNode> replacementsByFile = new HashMap<>();
        for (Edit edit : edits) {
            ArrayNode replacements =
                    replacementsByFile.computeIfAbsent(
                            String.valueOf(edit.getStart().getFile()),
                            file -> addArtifactChange(file, changes));
            ObjectNode replacement = replacements.addObject();
            putRegionStart(edit.getStart(), replacement.putObject("deletedRegion"))
                    .put("endLine", edit.getEnd().getLine())
                    .put("endColumn", edit.getEnd().getColumn());
            replacement.putObject("insertedContent").put("text", edit.getText());
        }
    }

    /** Adds a change of {@code file} to {@code changes}, and returns its array of replacements. */
    private static ArrayNode addArtifactChange(String file, ArrayNode changes) {
        return putArtifactLocation(file, changes.addObject()).putArray("replacements");
    }

    /**
     * Adds the URI of {@code file} to {@code parent}. A relative path stays relative, because code
     * scanning resolves it against the repository.
     */
    private static ObjectNode putArtifactLocation(String file, ObjectNode parent) {
        Path path = Path.of(file);
        URI uri = path.isAbsolute() ? path.toUri() : Path.of("").toUri().relativize(path.toUri());
        parent.putObject("artifactLocation").put("uri", uri.toASCIIString());
        return parent;
    }

    private static ObjectNode putRegionStart(SourcePosition position, ObjectNode region) {
        return region.put("startLine", position.getLine())
                .put("startColumn", Math.max(1, position.getColumn()));
    }
}
