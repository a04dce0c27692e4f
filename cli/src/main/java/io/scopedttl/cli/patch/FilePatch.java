// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.patch;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import com.github.difflib.patch.ChangeDelta;
import com.github.difflib.patch.Chunk;
import io.scopedttl.fix.FileChange;
import io.scopedttl.script.UserErrorException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The hunks of one file. The library's own formatter is not used, because the context must stop at
 * a sensitive line, and line ends must be preserved.
 */
final class FilePatch {
    private static final int CONTEXT_LINES = 3;

    private final String name;
    private final List<String> lines;
    private final BitSet sensitiveLines;
    private final StringBuilder hunks = new StringBuilder();
    private boolean hasHunkWithoutContext;

    FilePatch(FileChange change) {
        name = change.getName();
        lines = splitLines(change.getOriginalContent());
        sensitiveLines = SensitiveLines.findLines(change.getOriginalContent());
        List<AbstractDelta<String>> deltas = computeDeltas(change.getEditedContent());
        int hunkStart = 0;
        for (int i = 1; i <= deltas.size(); i++) {
            if (i == deltas.size() || !canShareHunk(deltas.get(i - 1), deltas.get(i))) {
                appendHunk(deltas.subList(hunkStart, i));
                hunkStart = i;
            }
        }
    }

    String getHunks() {
        return hunks.toString();
    }

    /** Returns true if {@code git apply} requires {@code --unidiff-zero} for these hunks. */
    boolean hasHunkWithoutContext() {
        return hasHunkWithoutContext;
    }

    /** Returns the lines of {@code content}, each with its line end. */
    private static List<String> splitLines(String content) {
        return List.of(content.split("(?<=\n)"));
    }

    /**
     * Compares the segments between the sensitive lines one by one. A diff of the whole file could
     * remove and add an unchanged sensitive line, if other lines occur repeatedly.
     */
    private List<AbstractDelta<String>> computeDeltas(String editedContent) {
        List<String> editedLines = splitLines(editedContent);
        BitSet editedSensitiveLines = SensitiveLines.findLines(editedContent);
        List<AbstractDelta<String>> deltas = new ArrayList<>();
        int start = 0;
        int editedStart = 0;
        while (start <= lines.size()) {
            int end = sensitiveLines.nextSetBit(start);
            int editedEnd = editedSensitiveLines.nextSetBit(editedStart);
            if (end < 0) {
                end = lines.size();
                editedEnd = editedLines.size();
            } else if (editedEnd < 0 || !lines.get(end).equals(editedLines.get(editedEnd))) {
                throw createSensitiveLineError(end);
            }
            for (AbstractDelta<String> delta :
                    DiffUtils.diff(
                                    lines.subList(start, end),
                                    editedLines.subList(editedStart, editedEnd))
                            .getDeltas()) {
                deltas.add(
                        new ChangeDelta<>(
                                shiftChunk(delta.getSource(), start),
                                shiftChunk(delta.getTarget(), editedStart)));
            }
            start = end + 1;
            editedStart = editedEnd + 1;
        }
        return deltas;
    }

    private static Chunk<String> shiftChunk(Chunk<String> chunk, int lineCount) {
        return new Chunk<>(chunk.getPosition() + lineCount, chunk.getLines());
    }

    private UserErrorException createSensitiveLineError(int index) {
        return new UserErrorException(
                name
                        + ":"
                        + (index + 1)
                        + ": The patch would show this line, which has a connector option or a"
                        + " credential. Use --fix, or move that text to a line of its own.");
    }

    private static int getEndIndex(Chunk<String> chunk) {
        return chunk.getPosition() + chunk.size();
    }

    private boolean canShareHunk(AbstractDelta<String> first, AbstractDelta<String> second) {
        int gapStart = getEndIndex(first.getSource());
        int gapEnd = second.getSource().getPosition();
        return gapEnd - gapStart <= 2 * CONTEXT_LINES
                && sensitiveLines.get(gapStart, gapEnd).isEmpty();
    }

    /** Counts the printable lines from {@code index} in the direction {@code step}. */
    private int countContextLines(int index, int step) {
        int count = 0;
        for (int i = index; count < CONTEXT_LINES && i >= 0 && i < lines.size(); i += step) {
            if (sensitiveLines.get(i)) {
                break;
            }
            count++;
        }
        return count;
    }

    private void appendHunk(List<AbstractDelta<String>> deltas) {
        int start = deltas.getFirst().getSource().getPosition();
        int end = getEndIndex(deltas.getLast().getSource());
        int trailingCount = countContextLines(end, 1);
        int leadingCount = countContextLines(start - 1, -1);
        if (end + trailingCount < lines.size()) {
            // patch anchors a hunk with less trailing than leading context at the end of the file.
            leadingCount = Math.min(leadingCount, trailingCount);
            hasHunkWithoutContext |= trailingCount == 0;
        }
        // git apply would move an insertion without context to the end of the file, so an insertion
        // needs the line after it.
        if (start == end && sensitiveLines.get(start)) {
            throw createSensitiveLineError(start);
        }
        int contextCount = leadingCount + trailingCount;
        int targetStart = deltas.getFirst().getTarget().getPosition();
        int targetEnd = getEndIndex(deltas.getLast().getTarget());
        hunks.append(
                "@@ -%s +%s @@\n"
                        .formatted(
                                formatRange(start - leadingCount, end - start + contextCount),
                                formatRange(
                                        targetStart - leadingCount,
                                        targetEnd - targetStart + contextCount)));
        int index = start - leadingCount;
        for (AbstractDelta<String> delta : deltas) {
            appendLines(' ', lines.subList(index, delta.getSource().getPosition()));
            appendLines('-', delta.getSource().getLines());
            appendLines('+', delta.getTarget().getLines());
            index = getEndIndex(delta.getSource());
        }
        appendLines(' ', lines.subList(end, end + trailingCount));
    }

    /** An empty range is identified by the line before it. */
    private static String formatRange(int startIndex, int count) {
        return (count == 0 ? startIndex : startIndex + 1) + "," + count;
    }

    private void appendLines(char prefix, List<String> hunkLines) {
        for (String line : hunkLines) {
            hunks.append(prefix).append(line);
            if (!line.endsWith("\n")) {
                hunks.append("\n\\ No newline at end of file\n");
            }
        }
    }
}
