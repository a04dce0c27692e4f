// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.report.State;
import io.scopedttl.report.check.UnboundedStateCheck;
import io.scopedttl.runtime.Retention;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;

/**
 * Preserves the retention of operators that would otherwise inherit a new hint meant for another
 * operator.
 */
final class RetentionPreserver {
    private static final BinaryOperator<Retention> LONGER_RETENTION =
            BinaryOperator.maxBy(Retention.BY_DURATION);

    /** For each hint site, the longest retention that any job had at that site before the edits. */
    private final Map<SourcePosition, Retention> originalRetentions;

    /** Like {@link #originalRetentions}, but only the retentions that the user set explicitly. */
    private final Map<SourcePosition, Retention> explicitRetentions;

    RetentionPreserver(Report original) {
        originalRetentions = collectRetentions(original, (job, operator) -> true);
        explicitRetentions = collectRetentions(original, RetentionPreserver::hasExplicitRetention);
    }

    /**
     * Returns true if the user set the retention of {@code operator} explicitly. Suppressing the
     * unbounded-state finding counts as setting it to never expire.
     */
    private static boolean hasExplicitRetention(Job job, Operator operator) {
        SourcePosition position = operator.getPosition().orElse(job.getPosition());
        return !job.getFragment(operator).hasDefaultRetention()
                || job.isSuppressed(new UnboundedStateCheck(), position);
    }

    private static Map<SourcePosition, Retention> collectRetentions(
            Report report, BiPredicate<Job, Operator> filter) {
        Map<SourcePosition, Retention> retentions = new HashMap<>();
        for (Job job : report.jobs()) {
            for (Operator operator : job.getOperators()) {
                boolean usesScopeRetention =
                        operator.getStates().stream()
                                .anyMatch(state -> state.getOrigin() != State.Origin.KEYED_HINT);
                if (usesScopeRetention && filter.test(job, operator)) {
                    Retention retention = job.getFragment(operator).getRetention();
                    for (HintSite site : operator.getHintSites()) {
                        retentions.merge(site.getAnchor(), retention, LONGER_RETENTION);
                    }
                }
            }
        }
        return retentions;
    }

    /**
     * Returns the minimum retention that an edit may write at {@code site}. A hint in a view
     * applies to every job that reads the view, and must not shorten the retention of any of them.
     */
    Optional<Retention> getMinRetention(HintSite site) {
        return Optional.ofNullable(explicitRetentions.get(site.getAnchor()));
    }

    /**
     * Adds to {@code editSet} the hints that restore retentions which the edits changed
     * unintentionally. The outermost affected operator gets its own hint, which its inputs may
     * inherit.
     */
    void restoreRetentions(Report edited, EditSet editSet) {
        Map<SourcePosition, Retention> currentRetentions =
                collectRetentions(edited, (job, operator) -> true);
        edited.jobs().forEach(job -> restoreJobRetentions(job, currentRetentions, editSet));
    }

    private void restoreJobRetentions(
            Job job, Map<SourcePosition, Retention> currentRetentions, EditSet editSet) {
        Map<Integer, Retention> inherited = new HashMap<>();
        for (int id = job.getOperators().size() - 1; id >= 0; id--) {
            Operator operator = job.getOperators().get(id);
            Retention propagated = inherited.get(id);
            for (HintSite site : operator.getHintSites()) {
                SourcePosition anchor = site.getAnchor();
                Retention original = originalRetentions.get(anchor);
                if (original != null
                        && !original.equals(currentRetentions.getOrDefault(anchor, original))
                        && !editSet.hasScopeChangeAt(anchor)
                        && !original.equals(inherited.get(id))) {
                    editSet.getOrCreateChange(site, null).mergeRetention(null, original, false);
                    propagated = original;
                }
            }
            if (propagated != null) {
                for (int input : operator.getInputIds()) {
                    inherited.put(input, propagated);
                }
            }
        }
    }
}
