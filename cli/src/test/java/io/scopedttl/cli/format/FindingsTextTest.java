// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.check.MissingPlusCheck;
import io.scopedttl.report.check.UnboundedStateCheck;
import java.util.List;
import org.junit.jupiter.api.Test;

class FindingsTextTest {

    private static final SourcePosition POSITION = new SourcePosition("a,b:c.sql", 3, 0, null);
    private static final Finding FINDING =
            new Finding(new MissingPlusCheck(), POSITION, "5%")
                    .withFix(List.of(new Edit(POSITION, POSITION, "+")), null);

    @Test
    void indentsEditsBelowFinding() {
        assertThat(FindingsText.formatForTerminal(List.of(FINDING)))
                .isEqualTo("a,b:c.sql:3: error: 5% [missing-plus]\n  a,b:c.sql:3: insert +\n");
    }

    @Test
    void escapesGithubPropertiesAndData() {
        assertThat(FindingsText.formatForGithub(List.of(FINDING)))
                .isEqualTo(
                        "::error file=a%2Cb%3Ac.sql,line=3,col=1,title=missing-plus::5%25%0A  a,b:c.sql:3: insert +\n");
    }

    @Test
    void omitsUnknownGithubPosition() {
        Finding finding = new Finding(new UnboundedStateCheck(), SourcePosition.UNKNOWN, "a");
        assertThat(FindingsText.formatForGithub(List.of(finding)))
                .isEqualTo("::warning title=unbounded-state::a\n");
    }
}
