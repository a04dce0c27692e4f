// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One type of finding. A subclass owns its code, severity, message and fix, has no mutable state,
 * and registers itself with {@code @AutoService(Check.class)}. Checks are equal if their codes are.
 */
public abstract class Check implements Comparable<Check> {
    /** The severity of a check's findings. */
    public enum Severity {
        /** A definite mistake. */
        ERROR,
        /** The effect depends on the data. */
        WARNING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Comparator<Check> LISTING_ORDER =
            Comparator.comparingInt(Check::getListingOrder).thenComparing(Check::getCode);

    private final String code;
    private final Severity severity;
    private final int listingOrder;

    /**
     * Creates a check.
     *
     * @param code the identifier in reports and suppressions, such as {@code over-maximum}
     * @param listingOrder the sort key in lists of codes; checks with equal keys sort by code
     */
    protected Check(String code, Severity severity, int listingOrder) {
        this.code = code;
        this.severity = severity;
        this.listingOrder = listingOrder;
    }

    public final String getCode() {
        return code;
    }

    public final Severity getSeverity() {
        return severity;
    }

    protected final int getListingOrder() {
        return listingOrder;
    }

    /** Returns true if a finding means that a statement has no plan. It cannot be suppressed. */
    public boolean isPlanningFailure() {
        return false;
    }

    /**
     * Returns true if a finding means that expiry can make a result wrong. Edits that would cause
     * such a finding are never offered.
     */
    public boolean isWrongResult() {
        return false;
    }

    /** Requests the changes that resolve {@code finding}: by default, its retention changes. */
    public void addFix(Finding finding, FixBuilder fix) {
        finding.getRetentionChanges().forEach(fix::requestRetention);
    }

    /**
     * Returns the precedence of this check's fix. If several fixes request optional changes of one
     * hint, the highest priority is applied.
     */
    public int getFixPriority() {
        return 0;
    }

    /** Returns true if disabling expiry can resolve {@code finding} when its own fix fails. */
    public boolean canFixByDisablingExpiry(Finding finding) {
        return !finding.getRetentionChanges().isEmpty();
    }

    /**
     * Returns the suggestion to show with the edits that resolve {@code finding}, or null for none.
     * A suggested retention is dropped by default, because it ignores the other findings and may
     * contradict the edits. Its rationale is shown if the edits write that duration.
     *
     * @param writtenRetentions the retentions that the edits write into hints
     */
    public @Nullable String getSuggestionForEdits(
            Finding finding, List<Retention> writtenRetentions) {
        if (finding.getRetentionChanges().isEmpty()) {
            return finding.getSuggestion();
        }
        Duration requestedTtl = finding.getRetentionChanges().get(0).getRetention().getTtl();
        return writtenRetentions.stream().map(Retention::getTtl).anyMatch(requestedTtl::equals)
                ? finding.findContext().map(FindingContext::getRationale).orElse(null)
                : null;
    }

    /**
     * Returns the suggestion for a {@code finding} that remains because a correct result requires a
     * longer retention than it requests.
     */
    public @Nullable String getSuggestionIfOverruled(Finding finding) {
        return finding.getSuggestion();
    }

    /**
     * Returns true if the fix gives state its first retention. Wrong results are fixed afterwards,
     * because they would otherwise adapt other retentions to the default of never.
     */
    public boolean setsInitialRetention() {
        return false;
    }

    /**
     * Creates a finding at {@code operator}, or at {@code job} if the operator has no position. An
     * argument that is {@code operator} is formatted with its source tables.
     */
    @SuppressWarnings("AnnotateFormatMethod")
    protected final Finding createFinding(
            Job job, Operator operator, String format, Object... arguments) {
        Object[] namedArguments =
                Arrays.stream(arguments)
                        .map(argument ->
                                operator.equals(argument)
                                        ? job.formatOperatorName(operator)
                                        : argument)
                        .toArray();
        return new Finding(
                        this,
                        operator.getPosition().orElse(job.getPosition()),
                        String.format(format, namedArguments))
                .withContext(new FindingContext(job, operator));
    }

    @Override
    public final int compareTo(Check other) {
        return LISTING_ORDER.compare(this, other);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Check && code.equals(((Check) other).code);
    }

    @Override
    public final int hashCode() {
        return code.hashCode();
    }

    @Override
    public final String toString() {
        return code;
    }
}
