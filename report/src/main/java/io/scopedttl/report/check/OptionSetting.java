// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.parser.DurationParser;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A key and value that a script sets, in its session or on a table. */
public final class OptionSetting {
    private static final long MILLIS_PER_SECOND = 1000;

    final String key;
    final String value;
    final SourcePosition position;
    final boolean isTableOption;

    /** True if the session has a job-level retention, including one that this statement sets. */
    final boolean isJobTtlSet;

    /** The end of the SET statement; null if the option is set elsewhere. */
    private final @Nullable SourcePosition statementEnd;

    private OptionSetting(
            String key,
            String value,
            SourcePosition position,
            boolean isTableOption,
            @Nullable SourcePosition statementEnd,
            boolean isJobTtlSet) {
        this.key = key;
        this.value = value;
        this.position = position;
        this.isTableOption = isTableOption;
        this.statementEnd = statementEnd;
        this.isJobTtlSet = isJobTtlSet;
    }

    /** Creates an option that the session has before the first statement of the script. */
    public static OptionSetting createInitialOption(
            String key, String value, SourcePosition scriptPosition) {
        return new OptionSetting(key, value, scriptPosition, false, null, false);
    }

    /** Creates the option of the SET statement from {@code start} to {@code end}. */
    public static OptionSetting createSetStatement(
            String key,
            String value,
            SourcePosition start,
            SourcePosition end,
            boolean isJobTtlSet) {
        return new OptionSetting(key, value, start, false, end, isJobTtlSet);
    }

    public static OptionSetting createTableOption(
            String key, String value, SourcePosition keyPosition) {
        return new OptionSetting(key, value, keyPosition, true, null, false);
    }

    /** Returns the SET statement, without a semicolon, for the job-level {@code retention}. */
    static String formatJobTtlStatement(Retention retention) {
        return "SET '" + RetentionOrigin.JOB_TTL_KEY + "' = '" + retention.formatDuration() + "'";
    }

    /**
     * Returns the edit that replaces the SET statement with {@code sql}; empty if there is no such
     * statement.
     */
    List<Edit> createReplacement(String sql) {
        return statementEnd == null ? List.of() : List.of(new Edit(position, statementEnd, sql));
    }

    /**
     * Returns the retention that {@code value} probably denotes. A number without a unit is read as
     * seconds, or as milliseconds if it is a multiple of 1000 or {@code key} ends in "ms".
     */
    Optional<Retention> inferRetention() {
        try {
            String duration = value;
            if (StringUtils.isNumeric(value)) {
                boolean isMillis =
                        key.endsWith("ms") || Long.parseLong(value) % MILLIS_PER_SECOND == 0;
                duration += isMillis ? "ms" : "s";
            }
            return Optional.of(Retention.of(DurationParser.parse(duration)));
        } catch (IllegalArgumentException invalidDuration) {
            return Optional.empty();
        }
    }
}
