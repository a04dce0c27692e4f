// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;

/**
 * Reports a token of a suppression that is not a finding code. {@link IgnoredFindings} detects
 * those.
 */
@AutoService(Check.class)
public final class UnknownCodeCheck extends Check {
    public UnknownCodeCheck() {
        super("unknown-code", Severity.WARNING, 13);
    }

    /**
     * Creates the finding for the {@code parseError} in the option or comment that {@code
     * sourceDescription} names.
     */
    Finding createFinding(SourcePosition position, String sourceDescription, String parseError) {
        return new Finding(
                this,
                position,
                sourceDescription + " has a word that silences nothing. " + parseError);
    }
}
