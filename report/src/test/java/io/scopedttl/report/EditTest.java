// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EditTest {

    @Test
    void describesInsertionDeletionAndReplacement() {
        assertThat(new Edit(atLine(1), atLine(1), " x ")).hasToString("job.sql:1:1: insert x");
        assertThat(new Edit(atLine(1), atLine(2), "")).hasToString("job.sql:1:1: delete up to 2:1");
        assertThat(new Edit(atLine(1), atLine(2), "x"))
                .hasToString("job.sql:1:1: replace up to 2:1 with x");
    }
}
