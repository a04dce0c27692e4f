// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Report;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Tests the machine-readable output formats of {@code check}. */
class CheckFormatsTest {
    @TempDir Path directory;

    private Path script;

    @BeforeEach
    void writeScript() throws IOException {
        script =
                CommandResult.writeFile(
                        directory.resolve("my job, 1.sql"),
                        """
                        CREATE TABLE t (`k[0]%` STRING) WITH ('connector' = 'kafka');
                        SELECT DISTINCT `k[0]%` FROM t;
                        SELECT nothing FROM t;
                        """);
    }

    @Test
    void writesSchemaValidSarifWithEditsAsFixes() throws IOException {
        CommandResult result =
                CommandResult.runCommand(
                        "check", "--format", "sarif", script, directory.resolve("missing.sql"));
        JsonNode sarifLog = new ObjectMapper().readTree(result.out());
        Schema schema =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
                        .getSchema(
                                getClass().getResourceAsStream("/schema/sarif-schema-2.1.0.json"));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(schema.validate(sarifLog)).isEmpty();
        assertThat(
                        schema.validate(
                                new ObjectMapper()
                                        .readTree(result.out().replace("startLine", "line"))))
                .isNotEmpty();
        assertThat(sarifLog.findValuesAsString("ruleId"))
                .containsExactly("not-planned", "unbounded-state", "not-planned");
        JsonNode change = sarifLog.at("/runs/0/results/1/fixes/0/artifactChanges/0");
        assertThat(Path.of(URI.create(change.at("/artifactLocation/uri").asString())))
                .isEqualTo(script);
        assertThat(change.at("/replacements/0"))
                .hasToString(
                        "{\"deletedRegion\":{\"startLine\":2,\"startColumn\":7,\"endLine\":2,\"endColumn\":7},\"insertedContent\":{\"text\":\" /*+ STATE_TTL('1d') */\"}}");
    }

    @Test
    void writesOneGithubCommandPerFinding() {
        String file = "file=" + script.toString().replace(",", "%2C");

        List<String> lines =
                CommandResult.runCommand("check", "-f", "github", script).out().lines().toList();

        assertThat(lines).hasSize(2);
        assertThat(lines.getFirst())
                .startsWith(
                        "::warning "
                                + file
                                + ",line=2,col=1,title=unbounded-state::GroupAggregate(k[0]%25)")
                .endsWith("%0A  " + script + ":2:7: insert /*+ STATE_TTL('1d') */");
        assertThat(lines.getLast())
                .startsWith(
                        "::error " + file + ",line=3,col=8,title=not-planned::Column 'nothing'");
    }

    @Test
    void writesJsonReportWithEdits() {
        Report report =
                Report.fromJson(CommandResult.runCommand("check", "-f", "json", script).out());

        assertThat(report.failures()).hasSize(1);
        assertThat(report.findings().get(0).edits())
                .singleElement()
                .extracting(Edit::getText)
                .isEqualTo(" /*+ STATE_TTL('1d') */");
    }
}
