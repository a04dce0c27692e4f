// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.fix.FileChange;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.report.Edit;
import io.scopedttl.script.UserErrorException;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rendered advice, and the file changes that apply it.
 *
 * @param editError why the edits cannot be applied, or null. It is not thrown at once, because the
 *     advice is printed in any case.
 */
record AdviceResult(String text, List<FileChange> changes, @Nullable String editError)
        implements Serializable {
    static AdviceResult of(String text, List<Edit> edits, ScriptBuffers buffers) {
        try {
            buffers.applyEdits(edits);
            return new AdviceResult(text, buffers.getChanges(), null);
        } catch (UserErrorException e) {
            return new AdviceResult(text, List.of(), e.getMessage());
        }
    }

    /** Returns the changes, or throws if the edits cannot be applied. */
    List<FileChange> requireChanges() {
        if (editError != null) {
            throw new UserErrorException(editError);
        }
        return changes;
    }
}
