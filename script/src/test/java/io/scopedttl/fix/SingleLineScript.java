// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.HintSite;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** A script of one line, whose positions tests find by searching its text. */
final class SingleLineScript {
    final Script script;
    private final String sql;

    SingleLineScript(Path directory, String sql) {
        this.sql = sql;
        try {
            script =
                    new Script(
                            ScriptText.readFile(
                                    Files.writeString(directory.resolve("job.sql"), sql)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    SourcePosition findPosition(String text) {
        return new SourcePosition(script.getText().getFile(), 1, sql.indexOf(text) + 1, null);
    }

    /**
     * Returns the site at {@code anchorText}. A null {@code hintText} means that it has no scope
     * hint.
     */
    HintSite findSite(String anchorText, String hintText) {
        return new HintSite(
                findPosition(anchorText), hintText == null ? null : findPosition(hintText));
    }

    String applyEdits(Collection<Edit> edits) {
        return script.getText().withEdits(List.copyOf(edits)).toString();
    }
}
