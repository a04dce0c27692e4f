// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The parts of a table's DDL, and the runtime mode, on which its connector's behavior depends. */
public final class TableDefinition {
    private final Map<String, String> options;
    private final List<String> primaryKey;
    private final List<String> partitionKeys;
    private final boolean isBatch;

    /** Creates a definition. {@code primaryKey} is empty if the table has none. */
    public TableDefinition(
            Map<String, String> options,
            List<String> primaryKey,
            List<String> partitionKeys,
            boolean isBatch) {
        this.options = options;
        this.primaryKey = primaryKey;
        this.partitionKeys = partitionKeys;
        this.isBatch = isBatch;
    }

    boolean isBatch() {
        return isBatch;
    }

    boolean hasPrimaryKey() {
        return !primaryKey.isEmpty();
    }

    /** Returns true if an update can move a primary key to another partition. */
    boolean hasCrossPartitionUpdates() {
        return hasPrimaryKey() && !primaryKey.containsAll(partitionKeys);
    }

    boolean hasOption(String key) {
        return options.containsKey(key);
    }

    boolean hasOptionMatching(String keyRegex) {
        return options.keySet().stream().anyMatch(key -> key.matches(keyRegex));
    }

    boolean hasOptionValue(String key, String value) {
        return getOption(key, "").equals(value);
    }

    boolean hasAnyOptionWithValue(String value) {
        return options.containsValue(value);
    }

    boolean isEnabled(String key) {
        return hasOptionValue(key, "true");
    }

    /** Returns the value of the option {@code key} in lower case. */
    String getOption(String key, String defaultValue) {
        return options.getOrDefault(key, defaultValue).toLowerCase(Locale.ROOT);
    }
}
