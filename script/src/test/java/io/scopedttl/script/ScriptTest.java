// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTest {
    @TempDir Path directory;

    @Test
    void ignoresSemicolonsInStringsIdentifiersAndComments() throws IOException {
        assertThat(
                        splitStatements(
                                "-- it's; here\nSELECT ';', `a;b` /* ; */ FROM t;; SELECT 2 -- ;"))
                .containsExactly("SELECT ';', `a;b` /* ; */ FROM t", "SELECT 2");
    }

    @Test
    void acceptsByteOrderMarkCrlfTabsAndUnicode() throws IOException {
        assertThat(splitStatements("\uFEFF\tSELECT\t'😀', 名前\r\nFROM t;\tSELECT 'я';\r\n"))
                .containsExactly("SELECT\t'😀', 名前\r\nFROM t", "SELECT 'я'");
    }

    @Test
    void parsesExecuteStatementSetAsOneStatement() throws IOException {
        String set = "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT CASE WHEN a THEN 1 END; END";
        assertThat(splitStatements(set + "; BEGIN STATEMENT SET; END;"))
                .containsExactly(set, "BEGIN STATEMENT SET", "END");
    }

    @Test
    void stopsParsingAtQuit() throws IOException {
        assertThat(splitStatements("HELP; SELECT 1; quit; /* never closed"))
                .containsExactly("SELECT 1");
    }

    @Test
    void parsesCommentOnlyScriptAsEmpty() throws IOException {
        assertThat(splitStatements("/* nothing */ -- at all")).isEmpty();
    }

    @Test
    void reportsPositionOfUnclosedComment() {
        assertThat(
                        ErrorFormatter.formatFailure(
                                catchThrowable(() -> splitStatements("SELECT 1;\n/* open\n\n"))))
                .contains("script.sql:2:1: A comment");
    }

    @Test
    void reportsPositionOfUnclosedQuoteWithoutItsText() {
        assertThat(
                        ErrorFormatter.formatFailure(
                                catchThrowable(
                                        () -> splitStatements("SELECT 1;\nSET 'a' = 'hunter2;"))))
                .endsWith("script.sql:2:11: A quote is not closed.");
    }

    @Test
    void preservesHints() throws IOException {
        String hinted = "SELECT /*+ STATE_TTL('a;b' = '1h') */ * FROM (t) /*+ STATE_TTL('2h') */";
        assertThat(splitStatements(hinted + "; /* closed */")).containsExactly(hinted);
    }

    @Test
    void reportsWhyFileIsUnreadable() throws IOException {
        Path file = directory.resolve("script.sql");
        assertThat(ErrorFormatter.formatFailure(catchThrowable(() -> ScriptText.readFile(file))))
                .isEqualTo(file + ": No such file or directory");
        Files.writeString(file, "SELECT 'é'", StandardCharsets.ISO_8859_1);
        assertThat(ErrorFormatter.formatFailure(catchThrowable(() -> ScriptText.readFile(file))))
                .isEqualTo(file + ": Not UTF-8 text");
    }

    private List<String> splitStatements(String text) throws IOException {
        Script script =
                new Script(
                                ScriptText.readFile(
                                        Files.writeString(directory.resolve("script.sql"), text)))
                        .validateText();
        return script.getStatements().stream()
                .map(statement -> statement.getPaddedSql().strip())
                .toList();
    }
}
