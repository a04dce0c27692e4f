// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operator that a finding is about, and what the advice and the merging of findings need to
 * know. It is not serialized to a JSON report.
 */
public final class FindingContext {
    private final Job job;
    private final Operator operator;
    private final @Nullable Object cause;
    private final @Nullable String rationale;
    private final List<String> boundedAlternatives;

    /** Creates the context of a finding about {@code operator} of {@code job}. */
    public FindingContext(Job job, Operator operator) {
        this(job, operator, null, null, List.of());
    }

    private FindingContext(
            Job job,
            Operator operator,
            @Nullable Object cause,
            @Nullable String rationale,
            List<String> boundedAlternatives) {
        this.job = job;
        this.operator = operator;
        this.cause = cause;
        this.rationale = rationale;
        this.boundedAlternatives = List.copyOf(boundedAlternatives);
    }

    FindingContext withCause(Object newCause) {
        return new FindingContext(job, operator, newCause, rationale, boundedAlternatives);
    }

    FindingContext withRationale(String newRationale) {
        return new FindingContext(job, operator, cause, newRationale, boundedAlternatives);
    }

    FindingContext withBoundedAlternatives(List<String> sentences) {
        return new FindingContext(job, operator, cause, rationale, sentences);
    }

    public Job getJob() {
        return job;
    }

    public Operator getOperator() {
        return operator;
    }

    @Nullable Object getCause() {
        return cause;
    }

    @Nullable String getRationale() {
        return rationale;
    }

    List<String> getBoundedAlternatives() {
        return boundedAlternatives;
    }
}
