// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.beans.ConstructorProperties;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** Suppresses findings of the given checks in a source range or in an entire job. */
public final class Suppression {
    @JsonProperty("codes")
    private final List<Check> checks;

    @JsonProperty("from")
    private final @Nullable SourcePosition start;

    @JsonProperty("to")
    private final @Nullable SourcePosition end;

    @ConstructorProperties({"codes", "from", "to"})
    public Suppression(
            Collection<Check> checks,
            @Nullable SourcePosition start,
            @Nullable SourcePosition end) {
        this.checks = List.copyOf(new TreeSet<>(checks));
        this.start = start;
        this.end = end;
    }

    public static Suppression createJobWide(Collection<Check> checks) {
        return new Suppression(checks, null, null);
    }

    public boolean matchesFinding(Check check, SourcePosition position) {
        boolean isInRange =
                start == null
                        || end == null
                        || (start.compareTo(position) <= 0 && position.compareTo(end) <= 0);
        return isInRange && checks.contains(check);
    }
}
