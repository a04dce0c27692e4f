// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Edit;
import io.scopedttl.report.ReportText;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/**
 * In-memory copies of script files, to which edits are applied. Each file is read once, so the
 * positions of an edit always refer to the text that was planned.
 */
public final class ScriptBuffers {
    private final Map<String, Buffer> buffersByName = new HashMap<>();
    private final Map<Path, Buffer> buffersByRealPath = new LinkedHashMap<>();

    private static final class Buffer {
        final String name;
        final Path realPath;
        final String originalContent;
        String content;

        Buffer(Path file, Path realPath) {
            this.name = file.toString();
            this.realPath = realPath;
            originalContent = ScriptText.readContent(file);
            content = originalContent;
        }
    }

    /** Returns the text of {@code file}, with the edits that have been applied so far. */
    public ScriptText readScript(Path file) {
        return ScriptText.fromContent(file.toString(), getBuffer(file.toString()).content);
    }

    private Buffer getBuffer(String name) {
        return buffersByName.computeIfAbsent(
                name,
                any ->
                        buffersByRealPath.computeIfAbsent(
                                resolveRealPath(Path.of(name)),
                                realPath -> new Buffer(Path.of(name), realPath)));
    }

    private static Path resolveRealPath(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException e) {
            // A pipe has no real path. For a missing file, the read reports the error.
            return file.toAbsolutePath();
        }
    }

    /**
     * Applies all of {@code edits}, or none. An edit that occurs repeatedly is applied once.
     *
     * @throws UserErrorException if an edit would remove a variable reference, or if two paths of
     *     one file have different edits
     */
    public void applyEdits(List<Edit> edits) {
        Map<String, List<Edit>> editsByName =
                edits.stream()
                        .distinct()
                        .collect(
                                groupingBy(
                                        edit -> Objects.requireNonNull(edit.getStart().getFile()),
                                        LinkedHashMap::new,
                                        toList()));
        Map<Buffer, String> editedContents = new HashMap<>();
        List<String> errors = new ArrayList<>();
        editsByName.forEach((name, fileEdits) -> {
            Buffer buffer = getBuffer(name);
            ScriptText text = ScriptText.fromContent(name, buffer.content);
            for (Edit edit : fileEdits) {
                text.findRemovedVariable(edit)
                        .ifPresent(variable -> errors.add(formatVariableError(edit, variable)));
            }
            String prefix =
                    buffer.content.startsWith(ScriptText.BYTE_ORDER_MARK)
                            ? ScriptText.BYTE_ORDER_MARK
                            : "";
            String content = prefix + text.withEdits(fileEdits);
            if (!editedContents.computeIfAbsent(buffer, any -> content).equals(content)) {
                errors.add(
                        name + ": This file has different edits under another path. Give it once.");
            }
        });
        if (!errors.isEmpty()) {
            throw FileChangeWriter.createError(errors);
        }
        editedContents.forEach((buffer, content) -> buffer.content = content);
    }

    private static String formatVariableError(Edit edit, String variable) {
        return ReportText.replaceControlCharacters(
                StringUtils.normalizeSpace(edit.toString())
                        + ": This edit would overwrite "
                        + variable
                        + ". Change the variable's value, or make the edit yourself.");
    }

    /** Returns the files whose content the edits have changed, in the order of their first read. */
    public List<FileChange> getChanges() {
        return buffersByRealPath.values().stream()
                .filter(buffer -> !buffer.content.equals(buffer.originalContent))
                .map(buffer ->
                        new FileChange(
                                buffer.name,
                                buffer.realPath,
                                buffer.originalContent,
                                buffer.content))
                .collect(toList());
    }
}
