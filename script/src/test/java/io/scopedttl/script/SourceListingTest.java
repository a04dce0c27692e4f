// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createScript;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceListingTest {
    @TempDir Path directory;

    @Test
    void omitsOptionsAndJarUris() {
        assertThat(formatLines("CREATE TABLE t (a INT) WITH ('k' = 'v');"))
                .containsExactly("CREATE TABLE t (a INT) WITH (…);");
        assertThat(formatLines("CREATE FUNCTION f AS 'F' USING JAR 'uri';"))
                .containsExactly("CREATE FUNCTION f AS 'F' USING JAR '…';");
    }

    @Test
    void listsOnlyTableSettingsAndPreservesLineNumbers() {
        assertThat(formatLines("SET 's3.key' = 'v';\nSET 'table.exec.state.ttl' = '1h';"))
                .containsExactly("", "SET 'table.exec.state.ttl' = '1h';");
    }

    @Test
    void omitsCommentsThatContainOptions() {
        assertThat(formatLines("SELECT /* note */\n/* 'k' = 'v' */\n1"))
                .containsExactly("SELECT /* note */", "", "1;");
    }

    private List<String> formatLines(String sql) {
        return SourceListing.formatLines(createScript(directory, sql));
    }
}
