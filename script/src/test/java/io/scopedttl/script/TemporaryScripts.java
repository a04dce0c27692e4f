// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes SQL to a file in a test's directory, and reads it as a script. */
public final class TemporaryScripts {
    private TemporaryScripts() {}

    public static ScriptText createText(Path directory, String sql) {
        try {
            return ScriptText.readFile(Files.writeString(directory.resolve("script.sql"), sql));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Script createScript(Path directory, String sql) {
        return new Script(createText(directory, sql));
    }

    /** Returns the first statement of {@code sql}. */
    public static Statement createStatement(Path directory, String sql) {
        return createScript(directory, sql).getStatements().getFirst();
    }
}
