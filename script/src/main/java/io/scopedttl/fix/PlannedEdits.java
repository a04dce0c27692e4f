// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.report.Edit;
import io.scopedttl.report.Report;
import java.util.List;

/** Edits that must be applied together, and the report of the edited scripts. */
public final class PlannedEdits {
    private final List<Edit> edits;
    private final Report report;

    public PlannedEdits(List<Edit> edits, Report report) {
        this.edits = List.copyOf(edits);
        this.report = report;
    }

    /** Returns the edits, ordered by start position. */
    public List<Edit> getEdits() {
        return edits;
    }

    public Report getReport() {
        return report;
    }
}
