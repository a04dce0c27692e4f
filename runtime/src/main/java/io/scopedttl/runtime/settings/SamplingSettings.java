// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.settings;

import java.io.Serializable;
import java.util.List;

/** Whether an operator samples its entries, and how its logs and metrics identify it. */
public final class SamplingSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    public final boolean isEnabled;

    /** A human-readable description of the origin of the operator's retention. */
    public final String retentionSource;

    /** A digest of what the operator computes, the same as in a report. */
    public final String logicDigest;

    /** The tables that the job reads and writes, by their names in a report. */
    public final List<String> tableNames;

    public SamplingSettings(
            boolean isEnabled,
            String retentionSource,
            String logicDigest,
            List<String> tableNames) {
        this.tableNames = List.copyOf(tableNames);
        this.isEnabled = isEnabled;
        this.retentionSource = retentionSource;
        this.logicDigest = logicDigest;
    }
}
