// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createText;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatementSplitterTest {
    @TempDir Path directory;

    @Test
    void assignsTrailingCommentToStatementOnSameLine() {
        StatementSplitter splitter =
                createSplitter("/* a */ SELECT 1; /* b */\n/* c */ SELECT /* d */ 2");
        assertThat(splitter.readStatement().getComments())
                .extracting(token -> token.image)
                .containsExactly("/* a */", "/* b */");
        assertThat(splitter.readStatement().getComments())
                .extracting(token -> token.image)
                .containsExactly("/* c */", "/* d */");
        assertThat(splitter.readStatement()).isNull();
    }

    @Test
    void splitsStatementSetIntoSubstatements() {
        StatementSplitter splitter =
                createSplitter(
                        "EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1); END; SELECT 1");
        assertThat(splitter.readStatement().getSubstatements())
                .extracting(Statement::getFirstKeyword)
                .containsExactly("EXECUTE", "INSERT", "END");
        assertThat(splitter.readStatement().getSubstatements()).isEmpty();
    }

    @Test
    void endsUnclosedStatementSetAtEndOfFile() {
        Statement statementSet =
                createSplitter("EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1);")
                        .readStatement();
        assertThat(statementSet.getSubstatements())
                .extracting(Statement::getFirstKeyword)
                .containsExactly("EXECUTE", "INSERT");
    }

    private StatementSplitter createSplitter(String sql) {
        return new StatementSplitter(createText(directory, sql));
    }
}
