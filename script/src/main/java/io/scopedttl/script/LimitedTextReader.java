// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import java.io.Reader;

/**
 * Supplies a text and a final line feed to the lexer, but only a limited number of characters after
 * each {@link #resetLimit}. The lexer's buffer and tokens take up to a hundred bytes per character,
 * so an oversized statement must be detected before all of it is tokenized.
 */
final class LimitedTextReader extends Reader {
    /** The maximum number of characters that one read returns. */
    private static final int CHUNK_SIZE = 4096;

    private final String text;
    private final int maxLength;
    private int offset;
    private int resetOffset;
    private boolean isTruncated;

    LimitedTextReader(String text, int maxLength) {
        this.text = text;
        this.maxLength = maxLength;
    }

    /** Returns a size with which the lexer's buffer holds the longest possible token. */
    int getBufferSize() {
        return Math.min(text.length(), maxLength) + 4 * CHUNK_SIZE;
    }

    /** Allows at least {@code maxLength} further characters. */
    void resetLimit() {
        resetOffset = offset;
    }

    /** Returns true if the reader has signalled the end of input before the end of the text. */
    boolean isTruncated() {
        return isTruncated;
    }

    @Override
    public int read(char[] buffer, int bufferOffset, int length) {
        if (offset > text.length()) {
            return -1;
        }
        isTruncated |= offset - resetOffset - CHUNK_SIZE > maxLength;
        if (isTruncated) {
            return -1;
        }
        if (offset == text.length()) {
            buffer[bufferOffset] = '\n';
            offset++;
            return 1;
        }
        int count = Math.min(Math.min(length, CHUNK_SIZE), text.length() - offset);
        text.getChars(offset, offset + count, buffer, bufferOffset);
        offset += count;
        return count;
    }

    @Override
    public void close() {}
}
