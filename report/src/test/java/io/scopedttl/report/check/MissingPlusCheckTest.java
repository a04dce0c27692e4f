// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MissingPlusCheckTest {

    @Test
    void insertsPlusSign() {
        assertThat(getEditText("/* STATE_TTL('1h') */")).isEqualTo("/*+ STATE_TTL('1h') */");
        assertThat(getEditText("/* + STATE_TTL('1h'), BROADCAST(t) */"))
                .isEqualTo("/*+ STATE_TTL('1h'), BROADCAST(t) */");
    }

    @Test
    void movesTrailingTextToSeparateComment() {
        assertThat(getEditText("/* STATE_TTL('1h') see (a) */"))
                .isEqualTo("/*+ STATE_TTL('1h') */ /* see (a) */");
    }

    private static String getEditText(String comment) {
        return new MissingPlusCheck()
                .createFindingWithEdit(atLine(1), atLine(2), comment)
                .edits()
                .getFirst()
                .getText();
    }
}
