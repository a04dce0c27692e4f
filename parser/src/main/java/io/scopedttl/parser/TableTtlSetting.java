// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** One {@code scoped-ttl.table-ttl.NAME} setting, which gives a table or view a retention. */
public final class TableTtlSetting {
    public static final String KEY_PREFIX = "scoped-ttl.table-ttl.";

    private static final int FULL_NAME_PART_COUNT = 3;

    /** Matches one part of a name, with or without backticks, and the dot after it. */
    private static final Pattern NAME_PART_PATTERN =
            Pattern.compile("(?:`((?:[^`]|``)++)`|([^.`]++))(?:\\.(?!\\z)|\\z)");

    private static final Pattern INTERVAL_PATTERN =
            Pattern.compile("(?i)\\s*INTERVAL\\s*'([^']*)'\\s*(\\S.*)");

    private final String key;
    private final String value;

    /** Creates the setting {@code key}, which starts with {@link #KEY_PREFIX}. */
    public TableTtlSetting(String key, String value) {
        this.key = key;
        this.value = value;
    }

    public String getKey() {
        return key;
    }

    /** Returns the one to three unquoted parts of NAME, or an empty list if it is malformed. */
    public List<String> parseName() {
        List<String> parts = new ArrayList<>();
        Matcher part = NAME_PART_PATTERN.matcher(key);
        for (int offset = KEY_PREFIX.length(); offset < key.length(); offset = part.end()) {
            if (parts.size() == FULL_NAME_PART_COUNT
                    || !part.region(offset, key.length()).lookingAt()) {
                return List.of();
            }
            parts.add(part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`"));
        }
        return parts;
    }

    /**
     * Returns the catalog, database and relation that NAME denotes in a query. Returns empty if
     * NAME is malformed, or needs a current catalog or database that is not set.
     */
    public Optional<List<String>> resolvePath(
            @Nullable String currentCatalog, @Nullable String currentDatabase) {
        List<String> path = new ArrayList<>(parseName());
        if (path.size() == 1 && currentDatabase != null) {
            path.add(0, currentDatabase);
        }
        if (path.size() == 2 && currentCatalog != null) {
            path.add(0, currentCatalog);
        }
        return path.size() == FULL_NAME_PART_COUNT ? Optional.of(path) : Optional.empty();
    }

    /**
     * Parses the value as the duration of a hint.
     *
     * @throws ValidationException if a hint would reject that duration
     */
    public Retention parseRetention() {
        Matcher interval = INTERVAL_PATTERN.matcher(value);
        try {
            return Retention.of(
                    interval.matches()
                            ? DurationParser.parseInterval(
                                    interval.group(1), List.of(interval.group(2).split("\\s+")))
                            : DurationParser.parse(value));
        } catch (IllegalArgumentException e) {
            throw new ValidationException(
                    String.format(
                            "Invalid value '%s' for %s: %s. Write one duration, for example '90 min', '30d', or '0' for never.",
                            value, this, e.getMessage()));
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableTtlSetting
                && key.equals(((TableTtlSetting) other).key)
                && value.equals(((TableTtlSetting) other).value);
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, value);
    }

    @Override
    public String toString() {
        return "the setting '" + key + "'";
    }
}
