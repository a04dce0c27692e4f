// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.hint;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import java.util.List;
import org.junit.jupiter.api.Test;

class HintFormatterTest {
    private static final Retention HOUR = Retention.parse("1h");

    @Test
    void formatsCallAndComment() {
        assertThat(HintFormatter.formatCall(HOUR)).isEqualTo("STATE_TTL('1h')");
        assertThat(HintFormatter.formatComment(HOUR)).isEqualTo("/*+ STATE_TTL('1h') */");
    }

    @Test
    void formatsNeverAsZero() {
        assertThat(HintFormatter.formatArguments(Retention.NEVER)).isEqualTo("'0'");
    }

    @Test
    void formatsOptionsInDeclarationOrder() {
        assertThat(HintFormatter.formatArguments(Retention.parse("1h REFRESH_ON_READ EVENT_TIME")))
                .isEqualTo("'1h', EVENT_TIME, REFRESH_ON_READ");
    }

    @Test
    void escapesAliasAndOmitsOptionsInKeyedArgument() {
        assertThat(HintFormatter.formatKeyedArgument("o'k", Retention.parse("2d EVENT_TIME")))
                .isEqualTo("'o''k' = '2d'");
    }

    @Test
    void joinsArgumentsWithCommas() {
        assertThat(HintFormatter.formatComment(List.of("'1h'", "'a' = '0'")))
                .isEqualTo("/*+ STATE_TTL('1h', 'a' = '0') */");
    }
}
