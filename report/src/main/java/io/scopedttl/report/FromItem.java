// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The FROM clause item that corresponds to an operator input. */
public final class FromItem {
    @JsonProperty("place")
    private final SourcePosition position;

    @JsonProperty("alias")
    private final @Nullable String alias;

    @JsonProperty("select")
    private final HintSite selectSite;

    @ConstructorProperties({"place", "alias", "select"})
    public FromItem(SourcePosition position, @Nullable String alias, HintSite selectSite) {
        this.position = Objects.requireNonNull(position, "place");
        this.alias = alias;
        this.selectSite = Objects.requireNonNull(selectSite, "select");
    }

    public SourcePosition getPosition() {
        return position;
    }

    /** Returns the input's name in a keyed hint, or null if a keyed hint has no effect on it. */
    public @Nullable String getAlias() {
        return alias;
    }

    /** Returns the hint site of the query block that contains the FROM clause. */
    public HintSite getSelectSite() {
        return selectSite;
    }
}
