// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import io.scopedttl.runtime.Retention;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The scope assigned to an operator, and the reason for that assignment. */
public final class ScopeAssignment {
    /** The assignment of an operator outside every scope, which uses the job's retention. */
    public static final ScopeAssignment JOB = new ScopeAssignment(null, RetentionOrigin.INHERITED);

    private final @Nullable Scope scope;
    private final RetentionOrigin origin;

    /** Set only for the few operators that expire in a scope with RETRACT_ON_EXPIRY. */
    private final @Nullable Retention inputRetention;

    ScopeAssignment(@Nullable Scope scope, RetentionOrigin origin) {
        this(scope, origin, null);
    }

    private ScopeAssignment(
            @Nullable Scope scope, RetentionOrigin origin, @Nullable Retention inputRetention) {
        this.inputRetention = inputRetention;
        this.scope = scope;
        this.origin = origin;
    }

    /** Returns the assignment of an operator to which {@code scope} applies exactly. */
    public static ScopeAssignment createOwn(Scope scope) {
        return new ScopeAssignment(scope, RetentionOrigin.OWN_HINT);
    }

    /**
     * Returns the assignment of an operator that reads an input of {@code scope}, which has
     * RETRACT_ON_EXPIRY. No other operator of such a scope expires.
     */
    public static ScopeAssignment createForRetractedInput(Scope scope, Retention inputRetention) {
        return new ScopeAssignment(scope, RetentionOrigin.OWN_HINT, inputRetention);
    }

    /** Returns true if the scope has RETRACT_ON_EXPIRY. */
    public boolean isRetracting() {
        return scope != null && scope.isRetracting();
    }

    /**
     * Returns the first of {@code assignments} with the longest retention, or {@link #JOB} if there
     * is none.
     */
    public static ScopeAssignment findLongest(
            Collection<ScopeAssignment> assignments, Retention jobRetention) {
        return assignments.stream()
                .max(
                        Comparator.comparing(
                                assignment -> assignment.getRetention(jobRetention),
                                Retention.BY_DURATION))
                .orElse(JOB);
    }

    /**
     * Returns the assignment of an operator that has all of {@code assignments}.
     *
     * @param isUndecided true if tracing was ambiguous, rather than the operator shared
     */
    public static ScopeAssignment mergeAssignments(
            Collection<ScopeAssignment> assignments, boolean isUndecided, Retention jobRetention) {
        ScopeAssignment longest = findLongest(assignments, jobRetention);
        Retention retention = longest.getRetention(jobRetention);
        if (assignments.stream()
                .allMatch(assignment -> assignment.getRetention(jobRetention).equals(retention))) {
            return longest;
        }
        return new ScopeAssignment(
                longest.scope,
                isUndecided ? RetentionOrigin.UNDECIDED : RetentionOrigin.SHARED,
                longest.inputRetention);
    }

    public RetentionOrigin getOrigin() {
        return origin;
    }

    public @Nullable Scope getScope() {
        return scope;
    }

    /**
     * Returns true if the hint is declared on the operator's own block. Such a hint applies
     * exactly; a longer retention overrides an inherited one.
     */
    public boolean isOwnHint() {
        return origin == RetentionOrigin.OWN_HINT;
    }

    public ScopeAssignment toInherited() {
        return isOwnHint() ? new ScopeAssignment(scope, RetentionOrigin.INHERITED) : this;
    }

    public Retention getRetention(Retention jobRetention) {
        if (isRetracting()) {
            return Objects.requireNonNullElse(inputRetention, Retention.NEVER);
        }
        return scope == null ? jobRetention : scope.getRetention();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScopeAssignment
                && origin == ((ScopeAssignment) other).origin
                && Objects.equals(inputRetention, ((ScopeAssignment) other).inputRetention)
                && Objects.equals(scope, ((ScopeAssignment) other).scope);
    }

    @Override
    public int hashCode() {
        return Objects.hash(scope, origin);
    }
}
