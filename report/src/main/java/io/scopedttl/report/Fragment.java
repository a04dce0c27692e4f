// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.beans.ConstructorProperties;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The operators of one scope, or those outside every scope. */
public final class Fragment {
    /** The source of a fragment's retention. */
    public enum Origin {
        HINT,
        TABLE_API,
        /** A {@code scoped-ttl.table-ttl.NAME} setting, which applies to normalizers. */
        TABLE_SETTING,
        /** {@code table.exec.state.ttl} is set. */
        JOB_SETTING,
        /** The default applies: {@code table.exec.state.ttl} is not set. */
        DEFAULT
    }

    @JsonProperty("id")
    private final int id;

    @JsonProperty("retention")
    private final Retention retention;

    @JsonProperty("origin")
    private final Origin origin;

    @JsonProperty("place")
    private final SourcePosition position;

    @JsonProperty("appendOnly")
    private final boolean appendOnly;

    @JsonProperty("setting")
    private final @Nullable String settingKey;

    /** Creates a fragment whose origin is not {@link Origin#TABLE_SETTING}. */
    public Fragment(
            int id,
            Retention retention,
            Origin origin,
            SourcePosition position,
            boolean appendOnly) {
        this(id, retention, origin, position, appendOnly, null);
    }

    @ConstructorProperties({"id", "retention", "origin", "place", "appendOnly", "setting"})
    public Fragment(
            int id,
            Retention retention,
            Origin origin,
            SourcePosition position,
            boolean appendOnly,
            @Nullable String settingKey) {
        this.id = id;
        this.retention = Objects.requireNonNull(retention, "retention");
        this.origin = Objects.requireNonNull(origin, "origin");
        this.position = Objects.requireNonNull(position, "place");
        this.appendOnly = appendOnly;
        this.settingKey = settingKey;
    }

    /** Returns the key of the setting for {@link Origin#TABLE_SETTING}, and otherwise null. */
    public @Nullable String getSettingKey() {
        return settingKey;
    }

    /** Returns the index of this fragment in its job's fragment list. */
    public int getId() {
        return id;
    }

    public Retention getRetention() {
        return retention;
    }

    public Origin getOrigin() {
        return origin;
    }

    /** Returns the source position of the fragment's hint. */
    public SourcePosition getPosition() {
        return position;
    }

    /** Returns true if the fragment's output is insert-only. */
    public boolean isAppendOnly() {
        return appendOnly;
    }

    /**
     * Returns true if a hint, the Table API or a table-ttl setting sets the retention, and false
     * for the fragment with the job-level retention.
     */
    public boolean isScope() {
        return origin == Origin.HINT
                || origin == Origin.TABLE_API
                || origin == Origin.TABLE_SETTING;
    }

    /** Returns true if nothing sets the retention, so that Flink's default of never applies. */
    public boolean hasDefaultRetention() {
        return origin == Origin.DEFAULT;
    }
}
