// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A text edit that replaces the range from {@code start} (inclusive) to {@code end} (exclusive)
 * with {@code text}.
 */
public final class Edit {
    @JsonProperty("from")
    private final SourcePosition start;

    @JsonProperty("to")
    private final SourcePosition end;

    @JsonProperty("text")
    private final String text;

    @ConstructorProperties({"from", "to", "text"})
    public Edit(SourcePosition start, SourcePosition end, String text) {
        this.start = Objects.requireNonNull(start, "from");
        this.end = Objects.requireNonNull(end, "to");
        this.text = Objects.requireNonNull(text, "text");
    }

    public SourcePosition getStart() {
        return start;
    }

    public SourcePosition getEnd() {
        return end;
    }

    public String getText() {
        return text;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Edit
                && start.equals(((Edit) other).start)
                && end.equals(((Edit) other).end)
                && text.equals(((Edit) other).text);
    }

    @Override
    public int hashCode() {
        return Objects.hash(start, end, text);
    }

    @Override
    public String toString() {
        if (start.equals(end)) {
            return start + ": insert " + text.strip();
        }
        String endText = "up to " + end.getLine() + ":" + end.getColumn();
        return start
                + (text.isEmpty()
                        ? ": delete " + endText
                        : ": replace " + endText + " with " + text);
    }
}
