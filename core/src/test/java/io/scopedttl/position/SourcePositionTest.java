// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.position;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourcePositionTest {
    @ParameterizedTest
    @CsvSource({
        ", 0, 0, , the job",
        ", 0, 0, v, view v",
        "a.sql, 0, 0, v, a.sql",
        ", 3, 7, , 'line 3, column 7'",
        "a.sql, 3, 0, , a.sql:3",
        "a.sql, 3, 7, v, a.sql:3:7"
    })
    void formatsKnownComponents(String file, int line, int column, String view, String expected) {
        assertThat(new SourcePosition(file, line, column, view)).hasToString(expected);
    }

    @Test
    void sortsByFileThenLineThenColumn() {
        List<SourcePosition> expected =
                List.of(
                        new SourcePosition("a.sql", 2, 9, null),
                        new SourcePosition("a.sql", 10, 1, null),
                        new SourcePosition("a.sql", 10, 2, null),
                        new SourcePosition("b.sql", 1, 1, null));

        assertThat(expected.reversed().stream().sorted()).containsExactlyElementsOf(expected);
    }

    @Test
    void usesViewForEqualityButNotForOrder() {
        SourcePosition position = SourcePosition.of(3, 7);

        assertThat(position)
                .isEqualTo(SourcePosition.of(3, 7))
                .hasSameHashCodeAs(SourcePosition.of(3, 7))
                .isNotEqualTo(SourcePosition.of(3, 8))
                .isNotEqualTo(position.withView("v"))
                .isEqualByComparingTo(position.withView("v"));
    }

    @Test
    void replacesOnlyView() {
        SourcePosition position = new SourcePosition("a.sql", 3, 7, "old").withView("new");

        assertThat(position.getFile()).isEqualTo("a.sql");
        assertThat(position.getLine()).isEqualTo(3);
        assertThat(position.getColumn()).isEqualTo(7);
        assertThat(position.getView()).isEqualTo("new");
    }

    @Test
    void usesFallbackOnlyForUnknownPosition() {
        SourcePosition fallback = SourcePosition.of(1, 1);

        assertThat(SourcePosition.UNKNOWN.orElse(fallback)).isSameAs(fallback);
        assertThat(SourcePosition.UNKNOWN.withView("v").orElse(fallback)).hasToString("view v");
    }
}
