// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Finding;
import io.scopedttl.report.Report;
import java.util.List;
import org.junit.jupiter.api.Test;

class NotPlannedCheckTest {

    @Test
    void separatesPlanningFailuresFromOtherFindings() {
        Finding failure = new Finding(new NotPlannedCheck(), atLine(1), "syntax error");
        Report report =
                new Report(
                        List.of(),
                        List.of(failure, new MissingPlusCheck().createFinding(atLine(2))),
                        List.of());
        assertThat(report.failures()).containsExactly(failure);
        assertThat(failure).hasToString("job.sql:1:1: syntax error");
    }
}
