// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.script.TemporaryScripts.createStatement;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SetCommandTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SET 'a.b' = '1 h'   | a.b   | 1 h
                    set a.b-c = 1 h     | a.b-c | 1 h
                    SET 'a' = 'it''s'   | a     | it's
                    RESET 'a'           | a     |
                    RESET               |       |
                    SET                 |       |
                    """)
    void parsesKeyAndValue(String sql, String expectedKey, String expectedValue) {
        SetCommand command = SetCommand.parse(createStatement(directory, sql)).orElseThrow();
        assertThat(command.getKey()).isEqualTo(expectedKey);
        assertThat(command.getValue()).isEqualTo(expectedValue);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "SET 'a'",
                "SET 'a' =",
                "RESET 'a' = 'b'",
                "SET a b = 1",
                "SET 'a' = 'b' SELECT 1",
                "SET a = b\nSELECT 1"
            })
    void returnsEmptyForMalformedCommand(String sql) {
        assertThat(SetCommand.parse(createStatement(directory, sql))).isEmpty();
    }
}
