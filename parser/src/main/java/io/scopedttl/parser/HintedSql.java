// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static java.util.stream.Collectors.toList;

import io.scopedttl.parser.grammar.HintGrammar;
import io.scopedttl.parser.grammar.HintGrammarTokenManager;
import io.scopedttl.parser.grammar.ParseException;
import io.scopedttl.parser.grammar.SimpleCharStream;
import io.scopedttl.parser.grammar.Token;
import java.io.Reader;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;

/**
 * A statement split into its retention hints and the SQL that Flink's parser reads.
 *
 * <p>The hints are overwritten with spaces, so every position in Flink's errors is still a position
 * in the user's own text.
 */
public final class HintedSql {
    /** The maximum number of characters in a hinted statement. */
    public static final int MAX_LENGTH = 4_000_000;

    /** The maximum nesting depth of parentheses in a hinted statement. */
    public static final int MAX_NESTING_DEPTH = 200;

    private static final Pattern HINT_LIKE_COMMENT =
            Pattern.compile("(?i)/\\*[\\s*+]*(JOIN_)?STATE_TTL\\s*\\(");

    private final String plainSql;
    private final List<Hint> hints;

    private HintedSql(String plainSql, List<Hint> hints) {
        this.plainSql = plainSql;
        this.hints = hints;
    }

    /**
     * Splits {@code sql} into its hints and plain SQL. Text without a retention hint passes through
     * unchanged, even if it is invalid SQL.
     *
     * @throws ValidationException if a hint is invalid
     */
    public static HintedSql parse(String sql) {
        if (!sql.contains("/*+")) {
            return new HintedSql(sql, List.of());
        }
        if (sql.length() > MAX_LENGTH) {
            runGrammar(new HintGrammar(createLexer(sql)), new OversizedStatementListener());
            return new HintedSql(sql, List.of());
        }
        HintCollector collector = new HintCollector();
        HintGrammar grammar = new HintGrammar(createLexer(sql));
        Token start = grammar.token;
        runGrammar(grammar, collector);
        List<Hint> hints = collector.getHints();
        return new HintedSql(hints.isEmpty() ? sql : joinTokensAfter(start), hints);
    }

    /** Rejects the first scoped hint. It retains no token, so each is garbage once it is parsed. */
    private static final class OversizedStatementListener implements HintGrammar.Listener {
        @Override
        public void token(Token token) {}

        @Override
        public void comment(HintGrammar.Comment comment) {
            for (HintGrammar.Call call : comment.calls) {
                if (HintCallParser.isScopedHint(call)) {
                    throw Hint.createError(
                            Tokens.getStartPosition(call.name),
                            "a hinted statement may have " + MAX_LENGTH + " characters",
                            "Move parts of it into views");
                }
            }
        }
    }

    private static void runGrammar(HintGrammar grammar, HintGrammar.Listener listener) {
        try {
            grammar.Statement(listener);
        } catch (ParseException e) {
            throw new IllegalStateException("The hint grammar accepts every text", e);
        }
    }

    /**
     * Returns each unmodified hint comment of {@code sql}, mapped to the token that precedes it.
     */
    public static Map<HintGrammar.Comment, Token> findHintCommentAnchors(String sql) {
        Map<HintGrammar.Comment, Token> comments = new LinkedHashMap<>();
        runGrammar(
                new HintGrammar(createLexer(sql)),
                new HintGrammar.Listener() {
                    private Token previous = new Token();

                    @Override
                    public void token(Token token) {
                        previous = token;
                    }

                    @Override
                    public void comment(HintGrammar.Comment comment) {
                        comments.put(comment, previous);
                    }
                });
        return comments;
    }

    /**
     * Returns the comments of {@code sql} that would be retention hints if they began with a plus
     * sign.
     */
    public static List<Token> findHintLikeComments(String sql) {
        return Tokens.tokenizeSql(sql).stream()
                .flatMap(token -> Tokens.getPrecedingComments(token).stream())
                .filter(comment -> HINT_LIKE_COMMENT.matcher(comment.image).lookingAt())
                .collect(toList());
    }

    public static HintGrammarTokenManager createLexer(String sql) {
        // One buffer for the whole text: JavaCC grows its own in quadratic time.
        return createLexer(new StringReader(sql), sql.length() + 1);
    }

    /** Creates a lexer for {@code reader}. {@code bufferSize} should exceed the longest token. */
    public static HintGrammarTokenManager createLexer(Reader reader, int bufferSize) {
        return new HintGrammarTokenManager(new SimpleCharStream(reader, 1, 1, bufferSize));
    }

    private static String joinTokensAfter(Token start) {
        StringBuilder text = new StringBuilder();
        for (Token token = start.next; token != null; token = token.next) {
            Token skipped = token.specialToken;
            while (skipped != null && skipped.specialToken != null) {
                skipped = skipped.specialToken;
            }
            for (; skipped != null; skipped = skipped.next) {
                text.append(skipped.image);
            }
            text.append(token.image);
        }
        return text.toString();
    }

    /**
     * Returns the statement with its retention hints replaced by spaces, so its length is
     * unchanged.
     */
    public String getPlainSql() {
        return plainSql;
    }

    public List<Hint> getHints() {
        return hints;
    }
}
