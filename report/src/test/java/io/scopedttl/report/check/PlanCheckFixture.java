// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.JobBuilder;
import io.scopedttl.report.RecordingFixBuilder;
import java.util.List;

/** A job under construction, and the findings of one check for it. */
abstract class PlanCheckFixture {
    final JobBuilder job = new JobBuilder();
    final Check check;

    PlanCheckFixture(PlanCheck check) {
        this.check = check;
    }

    List<Finding> runCheck() {
        return CheckRunner.checkJob(job.buildJob()).stream()
                .filter(finding -> finding.getCheck().equals(check))
                .toList();
    }

    /** Asserts that there is exactly one finding, on {@code line}, and returns it. */
    Finding assertFinding(int line, String expectedText, String... expectedFix) {
        List<Finding> findings = runCheck();
        assertThat(findings).hasSize(1);
        Finding finding = findings.getFirst();
        assertThat(finding.getPosition().getLine()).isEqualTo(line);
        assertThat(finding.text()).contains(expectedText);
        assertThat(RecordingFixBuilder.recordFix(finding, job.buildJob()))
                .containsExactly(expectedFix);
        return finding;
    }

    void assertNoFinding() {
        assertThat(runCheck()).isEmpty();
    }
}
