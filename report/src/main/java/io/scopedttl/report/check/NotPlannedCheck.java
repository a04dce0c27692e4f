// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.report.Check;

/** Reports a statement that failed to parse or plan. Its message is that of the failure. */
@AutoService(Check.class)
public final class NotPlannedCheck extends Check {
    public NotPlannedCheck() {
        super("not-planned", Severity.ERROR, Integer.MAX_VALUE);
    }

    @Override
    public boolean isPlanningFailure() {
        return true;
    }
}
