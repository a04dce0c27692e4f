// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.ScopedTtlOptions;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class UnknownCodeCheckTest {

    @Test
    void reportsUnknownCodeAndKeepsKnownCodes() {
        IgnoredFindings ignored = new IgnoredFindings("Missing-Plus; typo", "This comment");
        assertThat(ignored.getChecks()).containsExactly(new MissingPlusCheck());
        assertThat(ignored.createUnknownCodeFindings(atLine(1)))
                .singleElement()
                .asString()
                .contains(
                        "This comment has a word that silences nothing. There is no finding 'typo'")
                .endsWith("[unknown-code]");
    }

    @Test
    void acceptsKnownCodesInSessionOption() {
        Configuration session =
                new Configuration()
                        .set(ScopedTtlOptions.IGNORED_FINDINGS, "over-maximum,missing-plus");
        IgnoredFindings ignored = new IgnoredFindings(session);
        assertThat(ignored.getChecks()).hasSize(2);
        assertThat(ignored.createUnknownCodeFindings(atLine(1))).isEmpty();
    }
}
