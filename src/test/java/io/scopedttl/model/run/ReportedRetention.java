// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

/**
 * The retention that a running operator reports for one input.
 *
 * @param millis the retention, or 0 for no expiry
 */
public record ReportedRetention(long millis, boolean eventTime, boolean refreshOnRead) {
    public static final ReportedRetention NEVER = new ReportedRetention(0, false, false);
}
