// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.check.MissingPlusCheck;
import java.io.IOException;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.Test;

class FindingsSarifTest {

    @Test
    void escapesMessageAndFileName() throws IOException {
        JsonNode result =
                formatResult(createFinding(new SourcePosition("sql/a b.sql", 3, 0, null)));
        assertThat(result.at("/ruleId").asText()).isEqualTo("missing-plus");
        assertThat(result.at("/level").asText()).isEqualTo("error");
        assertThat(result.at("/message/text").asText()).isEqualTo("\\[a\\] {{0}}");
        JsonNode location = result.at("/locations/0/physicalLocation");
        assertThat(location.at("/artifactLocation/uri").asText()).isEqualTo("sql/a%20b.sql");
        assertThat(location.at("/region")).hasToString("{\"startLine\":3,\"startColumn\":1}");
        assertThat(result.has("fixes")).isFalse();
    }

    @Test
    void omitsUnknownFileAndLine() throws IOException {
        assertThat(formatResult(createFinding(SourcePosition.UNKNOWN)).has("locations")).isFalse();
        JsonNode result = formatResult(createFinding(new SourcePosition("a.sql", 0, 0, null)));
        assertThat(result.at("/locations/0/physicalLocation").fieldNames())
                .toIterable()
                .containsExactly("artifactLocation");
    }

    @Test
    void groupsReplacementsByFile() throws IOException {
        List<Edit> edits = List.of(createEdit("a.sql"), createEdit("b.sql"), createEdit("a.sql"));
        JsonNode changes =
                formatResult(createFinding(SourcePosition.UNKNOWN).withFix(edits, null))
                        .at("/fixes/0/artifactChanges");
        assertThat(changes.findValuesAsText("uri")).containsExactly("a.sql", "b.sql");
        assertThat(changes.at("/0/replacements").size()).isEqualTo(2);
        assertThat(changes.at("/1/replacements/0/deletedRegion"))
                .hasToString("{\"startLine\":1,\"startColumn\":2,\"endLine\":3,\"endColumn\":4}");
        assertThat(changes.at("/1/replacements/0/insertedContent/text").asText()).isEqualTo("+");
    }

    private static Edit createEdit(String file) {
        return new Edit(
                new SourcePosition(file, 1, 2, null), new SourcePosition(file, 3, 4, null), "+");
    }

    private static Finding createFinding(SourcePosition position) {
        return new Finding(new MissingPlusCheck(), position, "[a] {0}");
    }

    private static JsonNode formatResult(Finding finding) throws IOException {
        return new ObjectMapper()
                .readTree(FindingsSarif.formatFindings(List.of(finding)))
                .at("/runs/0/results/0");
    }
}
