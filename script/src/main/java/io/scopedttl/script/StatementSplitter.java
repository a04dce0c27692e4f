// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.grammar.HintGrammarConstants.BLOCK_COMMENT;
import static io.scopedttl.parser.grammar.HintGrammarConstants.EOF;
import static java.util.stream.Collectors.toList;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.HintedSql;
import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.HintGrammarTokenManager;
import io.scopedttl.parser.grammar.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a script at its semicolons with the hint grammar's lexer. Flink's own lexer is in the
 * planner's isolated class loader, and is not in a distribution's lib/.
 */
final class StatementSplitter {
    /** The lexer returns a quote character as a separate token only if the quote is unclosed. */
    private static final Set<String> QUOTES = Set.of("'", "`");

    /** The first token and the last three tell where a statement set starts and ends. */
    private static final int SIGNIFICANT_TOKEN_COUNT = 4;

    private final ScriptText text;
    private final LimitedTextReader reader;
    private final HintGrammarTokenManager lexer;

    /** The first token after a semicolon, read ahead to get the comments before it. */
    private @Nullable Token lookahead;

    private int consumedCommentCount;

    /** The first token of the statement that is being read, or null if there is none yet. */
    private @Nullable Token firstToken;

    private boolean hasRetentionHint;

    /** False in the pass that only looks for an oversized statement. */
    private final boolean retainsTokens;

    /** The statement at which that pass has failed, or null. */
    private final @Nullable OversizedStatement oversized;

    private int statementCount;

    private static final class OversizedStatement {
        final int index;
        final boolean hasRetentionHint;
        final ScriptException error;

        OversizedStatement(StatementSplitter splitter, ScriptException error) {
            index = splitter.statementCount - 1;
            hasRetentionHint = splitter.hasRetentionHint;
            this.error = error;
        }
    }

    StatementSplitter(ScriptText text) {
        this(text, HintedSql.MAX_LENGTH);
    }

    /** Creates a splitter that fails at a statement with over {@code maxLength} characters. */
    StatementSplitter(ScriptText text, int maxLength) {
        this(text, maxLength, true);
    }

    private StatementSplitter(ScriptText text, int maxLength, boolean retainsTokens) {
        this.text = text;
        this.retainsTokens = retainsTokens;
        oversized =
                retainsTokens && text.toString().length() > maxLength
                        ? new StatementSplitter(text, maxLength, false).findOversizedStatement()
                        : null;
        reader = new LimitedTextReader(text.toString(), maxLength);
        lexer = HintedSql.createLexer(reader, reader.getBufferSize());
    }

    /**
     * Returns true if reading has failed at a statement that is too long and has no hint so far.
     */
    boolean isAtOversizedUnhintedStatement() {
        return oversized != null && statementCount > oversized.index && !oversized.hasRetentionHint;
    }

    /** Retains no tokens, because those of an oversized statement need several hundred MB. */
    private @Nullable OversizedStatement findOversizedStatement() {
        try {
            Statement statement;
            do {
                statement = readStatement();
            } while (statement != null);
            return null;
        } catch (ScriptException error) {
            return reader.isTruncated() ? new OversizedStatement(this, error) : null;
        }
    }

    /** Returns the next statement, or null at the end of the script. */
    @Nullable Statement readStatement() {
        statementCount++;
        if (oversized != null && statementCount > oversized.index) {
            throw oversized.error;
        }
        firstToken = null;
        hasRetentionHint = false;
        Statement head = readSubstatement(false);
        if (head == null || !isStatementSetStart(head.getTokens())) {
            return head;
        }
        List<Statement> substatements = new ArrayList<>(List.of(head));
        Statement substatement;
        do {
            substatement = readSubstatement(true);
            Optional.ofNullable(substatement).ifPresent(substatements::add);
        } while (substatement != null && !substatement.getFirstKeyword().equals("END"));
        return Statement.createStatementSet(substatements);
    }

    private @Nullable Statement readSubstatement(boolean isInStatementSet) {
        List<Token> tokens = new ArrayList<>();
        List<Token> comments = new ArrayList<>();
        for (Token token = readToken(comments); token.kind != EOF; token = readToken(comments)) {
            boolean isSemicolon = token.image.equals(";");
            if (!isSemicolon) {
                tokens.add(token);
            }
            if (!retainsTokens && tokens.size() > SIGNIFICANT_TOKEN_COUNT) {
                tokens.remove(1);
                comments.clear();
            }
            if (isSemicolon ? !tokens.isEmpty() : isStatementSetStart(tokens)) {
                // The length limit applies to a statement set as a whole.
                boolean isLastPart =
                        isInStatementSet
                                ? tokens.get(0).image.equalsIgnoreCase("END")
                                : !isStatementSetStart(tokens);
                if (isLastPart) {
                    reader.resetLimit();
                }
                consumeTrailingComments(token, comments);
                break;
            }
        }
        return tokens.isEmpty() ? null : new Statement(text, tokens, comments, List.of());
    }

    private void consumeTrailingComments(Token last, List<Token> comments) {
        lookahead = lexer.getNextToken();
        List<Token> sameLineComments =
                Tokens.getPrecedingComments(lookahead).stream()
                        .filter(comment -> comment.beginLine == last.endLine)
                        .collect(toList());
        comments.addAll(sameLineComments);
        consumedCommentCount = sameLineComments.size();
    }

    private static boolean isStatementSetStart(List<Token> tokens) {
        return endsWithKeywords(tokens, "STATEMENT", "SET", "BEGIN");
    }

    private static boolean endsWithKeywords(List<Token> tokens, String... words) {
        int start = tokens.size() - words.length;
        return start >= 0
                && IntStream.range(0, words.length)
                        .allMatch(i -> tokens.get(start + i).image.equalsIgnoreCase(words[i]));
    }

    private Token readToken(List<Token> comments) {
        Token token = lookahead == null ? lexer.getNextToken() : lookahead;
        Tokens.getPrecedingComments(token).stream()
                .skip(consumedCommentCount)
                .forEach(comments::add);
        lookahead = null;
        consumedCommentCount = 0;
        if (firstToken == null) {
            firstToken = token;
            reader.resetLimit();
        }
        hasRetentionHint |= token.image.equalsIgnoreCase(HintFormatter.HINT_NAME);
        if (reader.isTruncated()) {
            throw new ScriptException(
                    text.getStartPosition(firstToken),
                    "A statement may have "
                            + HintedSql.MAX_LENGTH
                            + " characters. Move parts of it into views. The rest of the file is not read.");
        }
        Token skipped = token.specialToken;
        // The text ends with a line break, so a block comment that extends to the end is unclosed.
        if (token.kind == EOF && skipped != null && skipped.kind == BLOCK_COMMENT) {
            throw createUnclosedError("comment", skipped);
        }
        if (QUOTES.contains(token.image)) {
            throw createUnclosedError("quote", token);
        }
        return token;
    }

    private ScriptException createUnclosedError(String tokenDescription, Token token) {
        return new ScriptException(
                text.getStartPosition(token), "A " + tokenDescription + " is not closed.");
    }
}
