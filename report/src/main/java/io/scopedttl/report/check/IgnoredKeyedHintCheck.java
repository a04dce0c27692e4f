// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FixBuilder;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.runtime.Retention;
import java.util.List;

/** Reports a keyed hint that applies to no operator. Only the planner can detect that. */
@AutoService(Check.class)
public final class IgnoredKeyedHintCheck extends Check {
    public IgnoredKeyedHintCheck() {
        super("ignored-keyed-hint", Severity.ERROR, 5);
    }

    /**
     * Creates the finding for the unapplied {@code retention} of the query block at {@code
     * selectSite}.
     */
    public Finding createFinding(
            SourcePosition hintPosition, HintSite selectSite, Retention retention) {
        String message =
                "No state gets the retention "
                        + retention
                        + " of this keyed hint: Flink applies those only to regular joins and group aggregates";
        return new Finding(this, hintPosition, message)
                .withSuggestion(
                        "Write " + HintFormatter.formatComment(retention),
                        List.of(new RetentionChange(selectSite, null, retention, false)));
    }

    /**
     * Removes the keyed arguments. Their duration becomes the scope's retention, unless the query
     * block has one.
     */
    @Override
    public void addFix(Finding finding, FixBuilder fix) {
        for (RetentionChange change : finding.getRetentionChanges()) {
            fix.removeKeyedArguments(change.getSite(), change.getRetention().getTtl());
            if (change.getSite().getHintPosition() == null) {
                fix.overrideRetention(change);
            }
        }
    }

    /** A retention that the user wrote takes precedence over a default. */
    @Override
    public int getFixPriority() {
        return 1;
    }
}
