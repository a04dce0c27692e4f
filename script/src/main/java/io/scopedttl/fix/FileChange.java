// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import java.io.File;
import java.io.Serializable;
import java.nio.file.Path;

/** The content of a script file before and after edits. Both include a byte order mark, if any. */
public final class FileChange implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final File realPath;
    private final String originalContent;
    private final String editedContent;

    FileChange(String name, Path realPath, String originalContent, String editedContent) {
        this.name = name;
        this.realPath = realPath.toFile();
        this.originalContent = originalContent;
        this.editedContent = editedContent;
    }

    /** Returns the path as the user gave it. */
    public String getName() {
        return name;
    }

    /** Returns the absolute path, with symbolic links resolved. */
    public Path getRealPath() {
        return realPath.toPath();
    }

    public String getOriginalContent() {
        return originalContent;
    }

    public String getEditedContent() {
        return editedContent;
    }
}
