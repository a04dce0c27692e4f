// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The source location of an operator's own hint, or the location at which one would be inserted.
 */
public final class HintSite {
    @JsonProperty("after")
    private final SourcePosition anchor;

    @JsonProperty("hint")
    private final @Nullable SourcePosition hintPosition;

    @ConstructorProperties({"after", "hint"})
    public HintSite(SourcePosition anchor, @Nullable SourcePosition hintPosition) {
        this.anchor = Objects.requireNonNull(anchor, "after");
        this.hintPosition = hintPosition;
    }

    /**
     * Returns the start position of the SELECT keyword, relation name or INSERT target that the
     * hint follows.
     */
    public SourcePosition getAnchor() {
        return anchor;
    }

    /** Returns the position of the existing hint, or null if there is none. */
    public @Nullable SourcePosition getHintPosition() {
        return hintPosition;
    }
}
