// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.report.Finding;
import io.scopedttl.runtime.Retention;
import java.util.List;

/** The findings that require an edit, and the retentions that it writes into hints. */
final class EditOrigin {
    /** Empty for an edit that only preserves a retention, or that the caller requested. */
    final List<Finding> findings;

    final List<Retention> writtenRetentions;

    EditOrigin(List<Finding> findings, List<Retention> writtenRetentions) {
        this.findings = List.copyOf(findings);
        this.writtenRetentions = List.copyOf(writtenRetentions);
    }
}
