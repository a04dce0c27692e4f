// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.RecordingFixBuilder;
import io.scopedttl.runtime.Retention;
import org.junit.jupiter.api.Test;

class IgnoredKeyedHintCheckTest {

    @Test
    void movesDurationToScopeIfQueryBlockHasNoHint() {
        assertThat(RecordingFixBuilder.recordFix(createFinding(null)))
                .containsExactly("remove keyed 1h on line 1", "override 1h on line 1");
    }

    @Test
    void keepsExistingScopeRetention() {
        Finding finding = createFinding(atLine(2));
        assertThat(finding.getSuggestion()).isEqualTo("Write /*+ STATE_TTL('1h') */");
        assertThat(RecordingFixBuilder.recordFix(finding))
                .containsExactly("remove keyed 1h on line 1");
    }

    private static Finding createFinding(SourcePosition scopeHint) {
        return new IgnoredKeyedHintCheck()
                .createFinding(
                        atLine(2), new HintSite(atLine(1), scopeHint), Retention.parse("1h"));
    }
}
