// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createText;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTextTest {
    @TempDir Path directory;

    @Test
    void substitutesOnlyDefinedAndUnescapedVariables() {
        ScriptText text = createText(directory, "${a} $${a} ${b}");
        assertThat(text).hasToString("${a} $${a} ${b}");
        assertThat(text.withVariables(Map.of("a", "$1"))).hasToString("$1 ${a} ${b}");
    }

    @Test
    void mapsExpandedPositionsToFile() {
        ScriptText text = createText(directory, "x ${a} y").withVariables(Map.of("a", "1\n22"));
        assertThat(text.toFilePosition(SourcePosition.of(1, 1))).isEqualTo(createPosition(text, 1));
        assertThat(text.toFilePosition(SourcePosition.of(2, 2))).isEqualTo(createPosition(text, 3));
        assertThat(text.toFilePosition(SourcePosition.of(2, 4))).isEqualTo(createPosition(text, 8));
    }

    @Test
    void appliesInsertionBeforeReplacementAtSameOffset() {
        ScriptText text = createText(directory, "abcd").withVariables(Map.of("v", "V"));
        List<Edit> edits = List.of(createEdit(text, 2, 4, "${v}"), createEdit(text, 2, 2, "+"));
        assertThat(text.withEdits(edits)).hasToString("a+Vd");
    }

    @Test
    void skipsOverlappingEditsAndEditsOfOtherFiles() {
        ScriptText text = createText(directory, "abcd");
        SourcePosition otherFile = new SourcePosition("other.sql", 1, 1, null);
        List<Edit> edits =
                List.of(
                        createEdit(text, 1, 3, "X"),
                        createEdit(text, 2, 4, "Y"),
                        new Edit(otherFile, otherFile, "Z"));
        assertThat(text.withEdits(edits)).hasToString("Xcd");
    }

    @Test
    void detectsLineSeparator() {
        assertThat(createText(directory, "a\r\nb").getLineSeparator()).isEqualTo("\r\n");
        assertThat(createText(directory, "a\nb").getLineSeparator()).isEqualTo("\n");
    }

    private static Edit createEdit(
            ScriptText text, int startColumn, int endColumn, String replacement) {
        return new Edit(
                createPosition(text, startColumn), createPosition(text, endColumn), replacement);
    }

    private static SourcePosition createPosition(ScriptText text, int column) {
        return new SourcePosition(text.getFile(), 1, column, null);
    }
}
