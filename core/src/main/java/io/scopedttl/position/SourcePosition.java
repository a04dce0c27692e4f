// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.position;

import java.beans.ConstructorProperties;
import java.util.Comparator;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** A position in SQL source text. Each of file, line, column and view may be unknown. */
public final class SourcePosition implements Comparable<SourcePosition> {
    public static final SourcePosition UNKNOWN = new SourcePosition(null, 0, 0, null);

    /** Orders positions by file, then line, then column. */
    private static final Comparator<SourcePosition> SOURCE_ORDER =
            Comparator.comparing((SourcePosition position) -> String.valueOf(position.file))
                    .thenComparingInt(SourcePosition::getLine)
                    .thenComparingInt(SourcePosition::getColumn);

    @JsonProperty("file")
    private final @Nullable String file;

    @JsonProperty("line")
    private final int line;

    @JsonProperty("column")
    private final int column;

    @JsonProperty("view")
    private final @Nullable String view;

    @ConstructorProperties({"file", "line", "column", "view"})
    public SourcePosition(@Nullable String file, int line, int column, @Nullable String view) {
        this.file = file;
        this.line = line;
        this.column = column;
        this.view = view;
    }

    /**
     * Returns a position in a statement's text, with {@code line} and {@code column} counted as in
     * Flink's parser.
     */
    public static SourcePosition of(int line, int column) {
        return new SourcePosition(null, line, column, null);
    }

    /**
     * Returns the same line and column in the text that Flink stores for the view {@code viewName}.
     */
    public SourcePosition withView(@Nullable String viewName) {
        return new SourcePosition(file, line, column, viewName);
    }

    public @Nullable String getFile() {
        return file;
    }

    /** Returns the line number, or 0 if it is unknown. Lines and columns are 1-based. */
    public int getLine() {
        return line;
    }

    public int getColumn() {
        return column;
    }

    /** Returns the name of the view that contains this position, or null if there is none. */
    public @Nullable String getView() {
        return view;
    }

    /** Returns this position, or {@code other} if this one is {@link #UNKNOWN}. */
    public SourcePosition orElse(SourcePosition other) {
        return equals(UNKNOWN) ? other : this;
    }

    @Override
    public int compareTo(SourcePosition other) {
        return SOURCE_ORDER.compare(this, other);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SourcePosition
                && SOURCE_ORDER.compare(this, (SourcePosition) other) == 0
                && Objects.equals(view, ((SourcePosition) other).view);
    }

    @Override
    public int hashCode() {
        return Objects.hash(file, line, column, view);
    }

    @Override
    public String toString() {
        if (line == 0) {
            return file != null ? file : view == null ? "the job" : "view " + view;
        }
        if (file == null) {
            return "line " + line + ", column " + column;
        }
        return file + ":" + line + (column == 0 ? "" : ":" + column);
    }
}
