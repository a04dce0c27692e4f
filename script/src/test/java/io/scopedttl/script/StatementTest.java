// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createStatement;
import static io.scopedttl.script.TemporaryScripts.createText;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatementTest {
    @TempDir Path directory;

    @Test
    void padsSqlToItsPositionInScript() {
        Statement statement = createStatement(directory, "\n  select 1;");
        assertThat(statement.getPaddedSql()).isEqualTo("\n  select 1");
        assertThat(statement.getStartPosition().toString()).endsWith("script.sql:2:3");
        assertThat(statement.getEndPosition().toString()).endsWith("script.sql:2:11");
        assertThat(statement.containsLine(1)).isFalse();
        assertThat(statement.containsLine(2)).isTrue();
        assertThat(statement.containsLine(3)).isFalse();
    }

    @Test
    void returnsFirstTokenOnlyIfItIsKeyword() {
        assertThat(createStatement(directory, "select 1").getFirstKeyword()).isEqualTo("SELECT");
        assertThat(createStatement(directory, "'secret'").getFirstKeyword()).isEqualTo("...");
    }

    @Test
    void extractsQueryAfterTopLevelAs() {
        Statement statement = createStatement(directory, "CREATE TABLE t (a AS 1) AS\n SELECT 1");
        assertThat(statement.getPaddedQuery()).isEqualTo("\n SELECT 1");
    }

    @Test
    void allowsUndefinedVariablesOnlyInOptionLists() {
        createScript("CREATE TABLE t (a INT) WITH ('k' = '${v}')").validateText();
        assertThatThrownBy(createScript("SELECT '${v}'")::validateText)
                .hasMessageStartingWith("${v} has no value.");
    }

    private Script createScript(String sql) {
        return new Script(createText(directory, sql).withVariables(Map.of()));
    }
}
