// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import org.junit.jupiter.api.Test;

class HintTest {
    @Test
    void formatsErrorWithPositionCauseAndFix() {
        assertThat(Hint.createError(SourcePosition.of(2, 3), "cause", "Fix"))
                .hasMessage("Invalid STATE_TTL hint at line 2, column 3: cause. Fix.");
    }

    @Test
    void reportsInvalidPositionAtHintName() {
        Hint hint = HintedSql.parse("WHERE /*+ STATE_TTL('1h') */").getHints().getFirst();

        assertThat(hint.createInvalidPositionError())
                .hasMessageContainingAll("line 1, column 11", "no meaning in this position");
    }
}
