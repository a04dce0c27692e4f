// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createScript;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretRedactorTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    CREATE TABLE t WITH ('password' = 'abc1')     | abc1            | true
                    CREATE TABLE t WITH ('password' 'abc1')       | abc1            | true
                    CREATE TABLE t WITH ('topic' = 'abc1')        | abc1            | false
                    CREATE TABLE t WITH ('url' = 'db://u:p@host') | db://u:p@host   | true
                    CREATE TABLE t WITH ('url' = 'db://host/a')   | db://host/a     | false
                    CREATE TABLE t WITH ('url' = 'host?pwd=abc1') | host?pwd=abc1   | true
                    CREATE TABLE t WITH ('password' = 'a''b')     | a'b             | true
                    CREATE TABLE t WITH ('password' = '-')        | -               | false
                    SET s3.access-key = abc1                      | abc1            | true
                    SELECT * FROM t WHERE password = 'abc1'       | abc1            | false
                    """)
    void redactsOnlySecretOptionValues(String sql, String value, boolean isSecret) {
        SecretRedactor redactor =
                SecretRedactor.collectSecrets(
                        List.of(createScript(directory, sql)), Map.of(), Map.of());
        assertThat(redactor.redactSecrets(value)).isEqualTo(isSecret ? "******" : value);
    }

    @Test
    void redactsWholeWordsFromOptionsAndVariables() {
        SecretRedactor redactor =
                SecretRedactor.collectSecrets(
                        List.of(),
                        Map.of("password", "a"),
                        Map.of("API_KEY", "a \"b", "TOPIC", "c"));
        assertThat(redactor.redactSecrets("a table, a \"b, a \\\"b, c"))
                .isEqualTo("****** table, ******, ******, c");
    }
}
