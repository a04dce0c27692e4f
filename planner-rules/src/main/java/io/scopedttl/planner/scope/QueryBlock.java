// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A construct of the original SQL text that can have a hint: a query block, a named relation or a
 * sink.
 */
public final class QueryBlock {
    private final SourcePosition position;
    private final @Nullable SourcePosition hintPosition;
    private final @Nullable String alias;
    private final Map<Retention, SourcePosition> keyedHints;
    private final Map<String, Retention> keyedRetentions;

    public QueryBlock(
            SourcePosition position,
            @Nullable Scope scope,
            @Nullable String alias,
            Map<Retention, SourcePosition> keyedHints,
            Map<String, Retention> keyedRetentions) {
        this.keyedRetentions = keyedRetentions;
        this.position = position;
        this.hintPosition = scope == null ? null : scope.getPosition();
        this.alias = alias;
        this.keyedHints = keyedHints;
    }

    public SourcePosition getPosition() {
        return position;
    }

    /** Returns the source position of this block's own hint, or null if it has none. */
    public @Nullable SourcePosition getHintPosition() {
        return hintPosition;
    }

    /** Returns this block's name in the enclosing FROM clause, or null if it has none. */
    public @Nullable String getAlias() {
        return alias;
    }

    /**
     * Returns the retentions that this block requests with Flink's keyed hint syntax, each with its
     * source position.
     */
    public Map<Retention, SourcePosition> getKeyedHints() {
        return keyedHints;
    }

    /** Returns the retention of each input that this block names with the keyed form. */
    public Map<String, Retention> getKeyedRetentions() {
        return keyedRetentions;
    }
}
