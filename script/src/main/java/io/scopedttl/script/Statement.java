// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.grammar.HintGrammarConstants.LPAREN;
import static io.scopedttl.parser.grammar.HintGrammarConstants.RPAREN;
import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** One statement of a script, without the semicolon after it. */
public final class Statement {
    private static final Set<String> OPTION_LIST_KEYWORDS = Set.of("WITH", "SET", "OPTIONS");

    private final ScriptText text;
    private final List<Token> tokens;
    private final List<Token> comments;
    private final List<Statement> substatements;

    Statement(
            ScriptText text,
            List<Token> tokens,
            List<Token> comments,
            List<Statement> substatements) {
        this.text = text;
        this.tokens = List.copyOf(tokens);
        this.comments = List.copyOf(comments);
        this.substatements = List.copyOf(substatements);
    }

    /**
     * Combines the statements of a statement set, from its opening statement to its END, into one
     * statement.
     */
    public static Statement createStatementSet(List<Statement> substatements) {
        return new Statement(
                substatements.get(0).text,
                substatements.stream()
                        .flatMap(substatement -> substatement.tokens.stream())
                        .collect(toList()),
                List.of(),
                substatements);
    }

    public ScriptText getText() {
        return text;
    }

    public List<Token> getTokens() {
        return tokens;
    }

    /**
     * Returns the comments before the statement, inside it, and after it on the line of its
     * semicolon.
     */
    public List<Token> getComments() {
        return comments;
    }

    /**
     * Returns the substatements of a statement set: its opening statement, each insert, and END.
     * Empty for other statements.
     */
    public List<Statement> getSubstatements() {
        return substatements;
    }

    public SourcePosition getStartPosition() {
        return text.getStartPosition(tokens.get(0));
    }

    /** Returns the position just after the statement's last character. */
    public SourcePosition getEndPosition() {
        return text.getEndPosition(getLastToken());
    }

    /** Returns true if {@code line} of the expanded text is within this statement. */
    boolean containsLine(int line) {
        return tokens.get(0).beginLine <= line && line <= getLastToken().endLine;
    }

    private Token getLastToken() {
        return tokens.get(tokens.size() - 1);
    }

    /**
     * Returns the first word in upper case. Unlike the rest of the text, it contains no secret and
     * is safe to print.
     */
    public String getFirstKeyword() {
        String first = tokens.get(0).image;
        return Character.isLetter(first.charAt(0)) ? first.toUpperCase(Locale.ROOT) : "...";
    }

    /**
     * Returns the SQL, padded so that the lines and columns in Flink's messages match the script's.
     */
    public String getPaddedSql() {
        return getPaddedTextFrom(tokens.get(0));
    }

    /** Like {@link #getPaddedSql}, but returns only the query after the AS of a DDL statement. */
    public String getPaddedQuery() {
        int depth = 0;
        int asIndex = 0;
        while (depth > 0 || !tokens.get(asIndex).image.equalsIgnoreCase("AS")) {
            depth += getDepthDelta(tokens.get(asIndex++));
        }
        return getPaddedTextFrom(tokens.get(asIndex + 1));
    }

    private String getPaddedTextFrom(Token first) {
        return "\n".repeat(first.beginLine - 1)
                + " ".repeat(first.beginColumn - 1)
                + text.getExpandedText(first, getLastToken());
    }

    private static int getDepthDelta(Token token) {
        return token.kind == LPAREN ? 1 : token.kind == RPAREN ? -1 : 0;
    }

    /** Returns the tokens of each connector or catalog option list, including its parentheses. */
    public List<List<Token>> findOptionLists() {
        List<List<Token>> lists = new ArrayList<>();
        for (int i = 1; i < tokens.size(); i++) {
            if (tokens.get(i).kind == LPAREN
                    && OPTION_LIST_KEYWORDS.contains(
                            tokens.get(i - 1).image.toUpperCase(Locale.ROOT))) {
                int first = i;
                int depth = 1;
                while (depth > 0 && i + 1 < tokens.size()) {
                    depth += getDepthDelta(tokens.get(++i));
                }
                lists.add(tokens.subList(first, i + 1));
            }
        }
        return lists;
    }

    /**
     * Throws if the statement uses an undefined variable. Connector options are exempt: planning
     * does not need them, and the connector may substitute them itself.
     */
    void requireDefinedVariables() {
        Set<Token> options =
                findOptionLists().stream()
                        .flatMap(List::stream)
                        .filter(token -> token.kind == STRING)
                        .collect(toSet());
        for (Token token : tokens) {
            if (!options.contains(token)) {
                text.findUndefinedVariables(token).forEach(this::throwUndefinedVariable);
            }
        }
    }

    private void throwUndefinedVariable(SourcePosition position, String name) {
        throw new ScriptException(
                text.toFilePosition(position),
                String.format(
                        "${%1$s} has no value. Give it one with --var %1$s=VALUE, or write $${%1$s} for that very text.",
                        name));
    }
}
