// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.catalog;

import java.util.List;

/** Formats the qualified names of tables and views for reports and messages. */
public final class QualifiedNames {
    private static final String DEFAULT_PREFIX = "default_catalog.default_database.";

    private QualifiedNames() {}

    /** Joins {@code path} with dots, omitting Flink's default catalog and database. */
    public static String formatShortName(List<String> path) {
        String name = String.join(".", path);
        return name.startsWith(DEFAULT_PREFIX) ? name.substring(DEFAULT_PREFIX.length()) : name;
    }
}
