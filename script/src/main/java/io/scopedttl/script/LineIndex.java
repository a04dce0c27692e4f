// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import io.scopedttl.position.SourcePosition;
import java.util.Arrays;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts between the offsets in a text and its lines and columns. */
final class LineIndex {
    static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");

    final String text;
    private final int[] lineStartOffsets;

    LineIndex(String text) {
        this.text = text;
        lineStartOffsets =
                IntStream.concat(
                                IntStream.of(0),
                                LINE_BREAK.matcher(text).results().mapToInt(MatchResult::end))
                        .toArray();
    }

    /**
     * Returns the offset of {@code position}, clamped to the text's length, because Flink reports
     * some errors just past the end.
     */
    int toOffset(SourcePosition position) {
        return Math.min(
                text.length(),
                lineStartOffsets[Math.min(position.getLine(), lineStartOffsets.length) - 1]
                        + Math.max(0, position.getColumn() - 1));
    }

    SourcePosition toPosition(int offset, @Nullable String file) {
        int searchResult = Arrays.binarySearch(lineStartOffsets, offset);
        int lineIndex = searchResult >= 0 ? searchResult : -searchResult - 2;
        return new SourcePosition(
                file, lineIndex + 1, offset - lineStartOffsets[lineIndex] + 1, null);
    }
}
