// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class VariableFileTest {
    @TempDir Path directory;

    private Map<String, String> loadEntry(String entry) throws IOException {
        Path file =
                Files.writeString(directory.resolve("a.env"), "\uFEFFB=b\r\n  # c\r\n\n" + entry);
        return VariableFile.loadVariables(List.of(file), Map.of());
    }

    static Stream<Arguments> getValidEntries() {
        return Stream.of(
                arguments("A=x", "x"),
                arguments("A=", ""),
                arguments("A= # note", ""),
                arguments("  export A = x y \r\n", "x y"),
                arguments("A=\"x\"  # it's a note", "x"),
                arguments("A=' x # y '\t#note", " x # y "),
                arguments("A=x # it's a note", "x"),
                arguments("A=#x#y=z", "#x#y=z"),
                arguments("A=k IN ('a', 'b')", "k IN ('a', 'b')"),
                arguments("A=\"'a', 'b'\"", "'a', 'b'"),
                arguments("A=\"\\\"\\\\\\${B}\\d\"", "\"\\${B}\\d"),
                arguments("A=\"x\r\ny\"\r\n", "x\ny"),
                arguments("A='${B}\\n'", "${B}\\n"),
                arguments("A=${B}/\\n$x", "b/\\n$x"),
                arguments("A=x\nA=\"${A}${B}\"", "xb"));
    }

    @ParameterizedTest
    @MethodSource("getValidEntries")
    void parsesEntry(String entry, String expectedValue) throws IOException {
        assertThat(loadEntry(entry)).isEqualTo(Map.of("A", expectedValue, "B", "b"));
    }

    static Stream<Arguments> getInvalidEntries() {
        return Stream.of(
                arguments("hunter2", "Write NAME=VALUE"),
                arguments("A B=hunter2", "Write NAME=VALUE"),
                arguments("A=\"hunter2\nC=c", "not closed"),
                arguments("A='hunter2', 'b'", "text follows its closing quote"),
                arguments("A=k = 'hunter2 # b'", "may begin a comment"),
                arguments("A=${hunter2}", "names no earlier variable"),
                arguments("A=hunter2$B", "may refer to a variable"),
                arguments("A=\"hunter2\\n\"", "may be control characters"));
    }

    @ParameterizedTest
    @MethodSource("getInvalidEntries")
    void rejectsEntryWithoutPrintingItsValue(String entry, String expectedMessage) {
        assertThat(ErrorFormatter.formatFailure(catchThrowable(() -> loadEntry(entry))))
                .contains("a.env:4: ", expectedMessage)
                .doesNotContain("hunter2");
    }

    @Test
    void prefersOverridesAndLaterFiles() throws IOException {
        Path first = Files.writeString(directory.resolve("a.env"), "A=1\nB=1");
        Path second = Files.writeString(directory.resolve("b.env"), "B=${A}${B}");

        assertThat(VariableFile.loadVariables(List.of(first, second), Map.of("A", "2")))
                .isEqualTo(Map.of("A", "2", "B", "21"));
    }
}
