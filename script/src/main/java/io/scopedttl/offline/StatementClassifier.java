// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import io.scopedttl.script.Statement;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Classifies statements by their keywords, before Flink parses them. */
final class StatementClassifier {
    /**
     * Statements that are only checked for syntax. They change nothing that a later plan depends
     * on, and some need a real catalog.
     */
    private static final Set<String> SKIPPED_KEYWORDS =
            Set.of(
                    "ANALYZE",
                    "CALL",
                    "DELETE",
                    "DESC",
                    "DESCRIBE",
                    "EXPLAIN",
                    "REMOVE",
                    "SHOW",
                    "STOP",
                    "TRUNCATE",
                    "UPDATE");

    private static final Set<String> QUERY_KEYWORDS =
            Set.of("FROM", "INSERT", "SELECT", "WITH", "...");

    private StatementClassifier() {}

    static boolean isSkipped(Statement statement) {
        return SKIPPED_KEYWORDS.contains(statement.getFirstKeyword());
    }

    static boolean isViewDefinition(Statement statement) {
        return statement.getFirstKeyword().equals("CREATE")
                && statement.getTokens().stream()
                        .skip(1)
                        .map(token -> token.image)
                        .filter(word ->
                                !StringUtils.equalsAnyIgnoreCase(
                                        word, "OR", "REPLACE", "TEMPORARY"))
                        .limit(1)
                        .anyMatch("VIEW"::equalsIgnoreCase);
    }

    static boolean hasQuery(Statement statement) {
        return QUERY_KEYWORDS.contains(statement.getFirstKeyword())
                || statement.getTokens().stream()
                        .anyMatch(token -> token.image.equalsIgnoreCase("SELECT"));
    }
}
