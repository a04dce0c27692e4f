// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the arguments of the script runner, with statements that start no job. */
class ScriptRunnerTest {
    @TempDir Path directory;

    private String writeFile(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text).toString();
    }

    private static void runScript(String... arguments) {
        ScriptRunner.main(arguments);
    }

    @Test
    void runsInitScriptsInOrderWithVariables() throws IOException {
        String first = writeFile("a.sql", "CREATE VIEW ${view} AS SELECT 1 AS ${column};");
        String second = writeFile("b.sql", "CREATE VIEW w AS SELECT k FROM v;");
        String variables = "--var-file=" + writeFile("a.env", "view='v' # note\ncolumn=other");
        String script = writeFile("job.sql", "DROP VIEW w;");

        assertThatCode(() ->
                        runScript(
                                "--init",
                                first,
                                "-i",
                                second,
                                variables,
                                "--var",
                                "column=k",
                                script))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> runScript("--init", first, "-i", second, variables, script))
                .hasMessageContaining("b.sql:1:25: Column 'k' not found");
    }

    @Test
    void runsInitScriptOnceUnderAnotherPath() throws IOException {
        String script = writeFile("a.sql", "CREATE VIEW v AS SELECT 1 AS k;");
        Path link = Files.createSymbolicLink(directory.resolve("link.sql"), Path.of(script));

        assertThatCode(() -> runScript("-i", script, "-i", link.toString(), directory + "/./a.sql"))
                .doesNotThrowAnyException();
    }

    @Test
    void substitutesVariablesOnlyOnRequest() throws IOException {
        String script = writeFile("job.sql", "CREATE VIEW v AS SELECT '${name}' AS k;");

        assertThatCode(() -> runScript(script)).doesNotThrowAnyException();
        assertThatThrownBy(() -> runScript("--variables", script))
                .hasMessageContaining("${name} has no value");
    }

    @Test
    void redactsSecretVariables() throws IOException {
        String script = writeFile("job.sql", "DROP VIEW ${password};");

        assertThatThrownBy(() -> runScript("--var=password=hunter2", script))
                .hasMessageContaining("******")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--variables", "a hunter2", "a --init", "--var hunter2 a", "--hunter2 a"})
    void rejectsInvalidArguments(String arguments) {
        assertThatThrownBy(() -> runScript(arguments.split(" ")))
                .hasMessageContaining("Usage: ")
                .hasMessageNotContaining("hunter2");
    }
}
