// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** A {@code STATE_TTL} hint in a form that stock Flink does not support. */
public final class Hint {
    private final SourcePosition position;
    private final HintAnchor anchor;
    private final @Nullable Retention retention;
    private final Map<String, Retention> inputRetentions;

    Hint(
            SourcePosition position,
            HintAnchor anchor,
            @Nullable Retention retention,
            Map<String, Retention> inputRetentions) {
        this.position = position;
        this.anchor = anchor;
        this.retention = retention;
        this.inputRetentions = inputRetentions;
    }

    /**
     * Returns the exception for an invalid hint at {@code position}, with {@code cause} and {@code
     * suggestedFix} in its message.
     */
    public static ValidationException createError(
            SourcePosition position, String cause, String suggestedFix) {
        return new ValidationException(
                "Invalid STATE_TTL hint at " + position + ": " + cause + ". " + suggestedFix + ".");
    }

    static ValidationException createInvalidPositionError(SourcePosition position) {
        return Hint.createError(
                position,
                "it has no meaning in this position",
                "Put it right after SELECT, after a parenthesised subquery, after the name or alias"
                        + " of a table, view or CTE, or after the target of INSERT");
    }

    public ValidationException createInvalidPositionError() {
        return createInvalidPositionError(position);
    }

    public SourcePosition getPosition() {
        return position;
    }

    public HintAnchor getAnchor() {
        return anchor;
    }

    /** Returns the scope's retention, or null if the hint only names inputs. */
    public @Nullable Retention getRetention() {
        return retention;
    }

    /** Returns the retentions by input name. They have the semantics of Flink's keyed form. */
    public Map<String, Retention> getInputRetentions() {
        return inputRetentions;
    }
}
