// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import io.scopedttl.parser.grammar.Token;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.check.IgnoredFindings;
import io.scopedttl.script.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the comments that suppress findings, such as {@code -- scoped-ttl: ignore over-maximum}.
 */
final class SuppressionParser {
    /** Group 1 captures the list of codes, without any free-text reason after it. */
    private static final Pattern SUPPRESSION_PATTERN =
            Pattern.compile(
                    "(?i)(?:--|/\\*)[\\s*]*scoped-ttl:?\\s*ignore\\b:?\\s*([\\w-]*(?:(?:\\s*[,;][\\s*]*|[ \\t]+(?=\\w+-\\w))\\w[\\w-]*)*)");

    private SuppressionParser() {}

    /**
     * Returns the checks that the comments of {@code statement} suppress, and passes a finding for
     * each unknown code to {@code unknownCodeConsumer}.
     */
    static Set<Check> parseChecks(Statement statement, Consumer<Finding> unknownCodeConsumer) {
        Set<Check> checks = new HashSet<>();
        for (Token comment : statement.getComments()) {
            Matcher matcher = SUPPRESSION_PATTERN.matcher(comment.image);
            if (matcher.lookingAt()) {
                IgnoredFindings ignoredFindings =
                        new IgnoredFindings(matcher.group(1).replace('*', ' '), "This comment");
                checks.addAll(ignoredFindings.getChecks());
                ignoredFindings
                        .createUnknownCodeFindings(statement.getText().getStartPosition(comment))
                        .forEach(unknownCodeConsumer);
            }
        }
        return checks;
    }
}
