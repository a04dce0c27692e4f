// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.Check;
import io.scopedttl.report.Suppression;
import io.scopedttl.script.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The checks that the comments of a session's statements suppress. */
final class SuppressionRegistry {
    private final Map<Statement, Set<Check>> checksByStatement = new LinkedHashMap<>();

    void recordChecks(Statement statement, Set<Check> checks) {
        if (!checks.isEmpty()) {
            checksByStatement.put(statement, checks);
        }
    }

    /**
     * Returns the suppressions for the job of {@code jobStatement}. A suppression covers the text
     * of its own statement. One on {@code jobStatement}, or on the opening statement of that
     * statement set, covers the whole job, including the views that it reads.
     */
    List<Suppression> getSuppressions(Statement jobStatement) {
        List<Statement> substatements = jobStatement.getSubstatements();
        Statement head = substatements.isEmpty() ? jobStatement : substatements.get(0);
        return checksByStatement.keySet().stream()
                .map(statement -> createSuppression(statement, head))
                .collect(toList());
    }

    private Suppression createSuppression(Statement statement, Statement head) {
        Set<Check> checks = checksByStatement.getOrDefault(statement, Set.of());
        return statement == head
                ? Suppression.createJobWide(checks)
                : new Suppression(checks, statement.getStartPosition(), statement.getEndPosition());
    }
}
