// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createStatement;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.TableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErrorFormatterTest {
    @TempDir Path directory;

    @Test
    void prefixesAllButUserErrors() {
        assertThat(ErrorFormatter.formatFailure(new UserErrorException("a"))).isEqualTo("a");
        assertThat(ErrorFormatter.formatFailure(new TableException("a")))
                .isEqualTo("scoped-ttl: a");
        assertThat(ErrorFormatter.formatFailure(new IOException("a")))
                .isEqualTo("scoped-ttl: IOException: a");
    }

    @Test
    void joinsInnermostThreeDistinctCauses() {
        Throwable failure = new TableException("root");
        for (String message : List.of("Wrapped root", "b.", "c:", "e")) {
            failure = new TableException(message, failure);
        }
        assertThat(ErrorFormatter.formatFailure(failure)).isEqualTo("scoped-ttl: c: b: root");
    }

    @Test
    void removesOptionListFromMessage() {
        assertThat(
                        ErrorFormatter.formatFailure(
                                new TableException("a\n b\nTable options are: 'k'='v'")))
                .isEqualTo("scoped-ttl: a b");
    }

    @Test
    void usesMessagePositionOnlyWithinStatement() {
        assertThat(formatStatementFailure("At line 2, column 8: a")).endsWith("script.sql:2:8: a");
        assertThat(formatStatementFailure("At line 1, column 8: a"))
                .endsWith("script.sql:2: At line 1, column 8: a");
    }

    private String formatStatementFailure(String message) {
        Statement statement = createStatement(directory, "\nSELECT x");
        return ErrorFormatter.formatFailure(
                new ScriptException(statement, new TableException(message)));
    }

    @Test
    void decodesOnlyVisibleCharactersOfSyntaxError() {
        String unchanged = " \\u00a0 \\u001b \\ud83d \\\\u5929";
        assertThat(
                        ErrorFormatter.formatFailure(
                                new TableException(
                                        "Encountered \\u5929\\ud83d\\ude00" + unchanged)))
                .isEqualTo("scoped-ttl: Encountered 天😀" + unchanged);
    }
}
