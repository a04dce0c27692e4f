// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineIndexTest {

    private final LineIndex index = new LineIndex("ab\r\ncd\re\n");

    @ParameterizedTest
    @CsvSource({"0,1,1", "1,1,2", "4,2,1", "5,2,2", "7,3,1", "9,4,1"})
    void convertsBetweenOffsetAndPosition(int offset, int line, int column) {
        assertThat(index.toPosition(offset, null)).isEqualTo(SourcePosition.of(line, column));
        assertThat(index.toOffset(SourcePosition.of(line, column))).isEqualTo(offset);
    }

    @Test
    void clampsPositionsOutsideText() {
        assertThat(index.toOffset(SourcePosition.of(9, 9))).isEqualTo(9);
        assertThat(index.toOffset(SourcePosition.of(2, 0))).isEqualTo(4);
    }
}
