// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Formats a script's text for display in a report. Each token stays on its original line, and
 * connector options are omitted.
 */
public final class SourceListing {
    /**
     * The first keywords of the statements that are listed. Others, such as ADD JAR and CALL,
     * contain URIs and do not affect retention.
     */
    private static final Set<String> LISTED_KEYWORDS =
            Set.of(
                    "ALTER", "BEGIN", "COMPILE", "CREATE", "DROP", "END", "EXECUTE", "INSERT",
                    "REPLACE", "RESET", "SELECT", "USE", "WITH", "...");

    private static final Pattern TABLE_SETTING =
            Pattern.compile("(?is)\\s*SET\\s*'?(table\\.(exec|optimizer)|scoped-ttl)\\..*");
    private static final Pattern OPTION_IN_COMMENT = Pattern.compile("'\\s*=|=\\s*'|://");

    private final List<StringBuilder> lines = new ArrayList<>();

    private SourceListing() {}

    public static List<String> formatLines(Script script) {
        SourceListing listing = new SourceListing();
        for (Statement statement : script.getFlattenedStatements()) {
            if (LISTED_KEYWORDS.contains(statement.getFirstKeyword())
                    || TABLE_SETTING.matcher(statement.getPaddedSql()).matches()) {
                listing.addStatement(statement);
            }
        }
        return listing.lines.stream().map(StringBuilder::toString).collect(toList());
    }

    private void addStatement(Statement statement) {
        List<Token> tokens = statement.getTokens();
        Map<Token, Integer> options =
                statement.findOptionLists().stream()
                        .collect(toMap(list -> list.get(0), List::size));
        for (int i = 0; i < tokens.size(); i += options.getOrDefault(tokens.get(i), 1)) {
            Token token = tokens.get(i);
            if (i > 0) {
                Tokens.getPrecedingComments(token).stream()
                        .filter(comment -> !OPTION_IN_COMMENT.matcher(comment.image).find())
                        .forEach(comment -> writeText(comment, comment.image));
            }
            boolean isJarUri =
                    i > 0
                            && token.kind == STRING
                            && StringUtils.equalsAnyIgnoreCase(
                                    tokens.get(i - 1).image, "JAR", "ARTIFACT");
            writeText(token, options.containsKey(token) ? "(…)" : isJarUri ? "'…'" : token.image);
        }
        if (!tokens.get(tokens.size() - 1).image.equalsIgnoreCase("BEGIN")) {
            lines.get(lines.size() - 1).append(';');
        }
    }

    private void writeText(Token positionToken, String text) {
        int line = positionToken.beginLine;
        int column = positionToken.beginColumn;
        for (String part : text.lines().collect(toList())) {
            while (lines.size() < line) {
                lines.add(new StringBuilder());
            }
            StringBuilder lineBuilder = lines.get(line++ - 1);
            lineBuilder
                    .append(" ".repeat(Math.max(0, column - 1 - lineBuilder.length())))
                    .append(part);
            column = 1;
        }
    }
}
