// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.beans.ConstructorProperties;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** A warning or error about a retention, with its source position and an optional fix. */
public final class Finding {
    /**
     * The suggestion of a finding that has no edits, because those of other findings resolve it.
     */
    public static final String RESOLVED_BY_OTHER_EDITS =
            "The edits for the other findings end this one too";

    @JsonProperty("code")
    private final Check check;

    @JsonProperty("place")
    private final SourcePosition position;

    @JsonProperty("message")
    private final String message;

    @JsonProperty("advice")
    private final @Nullable String suggestion;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("edits")
    private final List<Edit> edits;

    private final transient List<RetentionChange> retentionChanges;
    private final transient @Nullable FindingContext context;

    public Finding(Check check, SourcePosition position, String message) {
        this(check, position, message, null, null);
    }

    @ConstructorProperties({"code", "place", "message", "advice", "edits"})
    public Finding(
            Check check,
            SourcePosition position,
            String message,
            @Nullable String suggestion,
            @Nullable List<Edit> edits) {
        this(
                check,
                position,
                message,
                suggestion,
                edits == null ? List.of() : edits,
                List.of(),
                null);
    }

    private Finding(
            Check check,
            SourcePosition position,
            String message,
            @Nullable String suggestion,
            List<Edit> edits,
            List<RetentionChange> retentionChanges,
            @Nullable FindingContext context) {
        this.context = context;
        this.check = Objects.requireNonNull(check, "code");
        this.position = Objects.requireNonNull(position, "place");
        this.message = Objects.requireNonNull(message, "message");
        this.suggestion = suggestion;
        this.edits = List.copyOf(edits);
        this.retentionChanges = List.copyOf(retentionChanges);
    }

    /** Returns a copy with {@code newSuggestion}, which changes no retention. */
    public Finding withSuggestion(String newSuggestion) {
        return withSuggestion(newSuggestion, List.of());
    }

    /**
     * Returns a copy with {@code newSuggestion} and the retention {@code changes} that would
     * resolve this finding in isolation.
     */
    public Finding withSuggestion(String newSuggestion, List<RetentionChange> changes) {
        return new Finding(check, position, message, newSuggestion, edits, changes, context);
    }

    /**
     * Returns a copy with the script edits that resolve this finding and the corresponding
     * suggestion.
     */
    public Finding withFix(List<Edit> fixEdits, @Nullable String newSuggestion) {
        return new Finding(
                check, position, message, newSuggestion, fixEdits, retentionChanges, context);
    }

    public Finding withContext(FindingContext newContext) {
        return new Finding(
                check, position, message, suggestion, edits, retentionChanges, newContext);
    }

    /**
     * Returns a copy that {@link Report#mergeFindings} merges with those of an equal {@code cause}.
     */
    public Finding withCause(Object cause) {
        return withContext(findContext().orElseThrow().withCause(cause));
    }

    /** Returns a copy with a sentence that explains the requested duration beside its edit. */
    public Finding withRationale(String rationale) {
        return withContext(findContext().orElseThrow().withRationale(rationale));
    }

    /** Returns a copy with the {@code sentences} to show if its fix disables expiry. */
    public Finding withBoundedAlternatives(List<String> sentences) {
        return withContext(findContext().orElseThrow().withBoundedAlternatives(sentences));
    }

    Finding withMessage(String newMessage) {
        return new Finding(
                check, position, newMessage, suggestion, edits, retentionChanges, context);
    }

    /** Returns the context; empty if the finding is about no operator, or was read from JSON. */
    public Optional<FindingContext> findContext() {
        return Optional.ofNullable(context);
    }

    /** Returns the sentences to show if the fix disables expiry; empty if the state cannot grow. */
    public List<String> getBoundedAlternatives() {
        return findContext().map(FindingContext::getBoundedAlternatives).orElse(List.of());
    }

    /** Returns true if one of the retention changes is to never. */
    public boolean requestsNoExpiry() {
        return retentionChanges.stream().anyMatch(change -> change.getRetention().isNever());
    }

    /** Returns the check that created this finding. */
    public Check getCheck() {
        return check;
    }

    /** Returns the code of the check, such as {@code over-maximum}. */
    public String getCode() {
        return check.getCode();
    }

    public SourcePosition getPosition() {
        return position;
    }

    /** Returns the description of the cause and its consequence. */
    public String message() {
        return message;
    }

    /** Returns the description of the suggested fix, or null if there is none. */
    public @Nullable String getSuggestion() {
        return suggestion;
    }

    /**
     * Returns the edits that resolve this finding. Apply the edits of all findings of a script
     * together, because a subset can cause another finding.
     */
    public List<Edit> edits() {
        return edits;
    }

    /**
     * Returns the retention changes that would resolve this finding. They are not serialized to a
     * JSON report.
     */
    public List<RetentionChange> getRetentionChanges() {
        return retentionChanges;
    }

    /** Returns the message followed by the suggestion, if any. */
    public String text() {
        return suggestion == null ? message : message + ". " + suggestion;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Finding && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return check.isPlanningFailure()
                ? position + ": " + message
                : position + ": " + check.getSeverity() + ": " + text() + " [" + check + "]";
    }
}
