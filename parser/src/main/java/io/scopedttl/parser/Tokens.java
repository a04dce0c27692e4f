// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import io.scopedttl.parser.grammar.HintGrammarConstants;
import io.scopedttl.parser.grammar.HintGrammarTokenManager;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Utilities for the tokens of the hint lexer and their source positions. */
public final class Tokens {
    private Tokens() {}

    public static SourcePosition getStartPosition(Token token) {
        return SourcePosition.of(token.beginLine, token.beginColumn);
    }

    /** Returns the position of the last character of {@code token}. */
    public static SourcePosition getEndPosition(Token token) {
        return SourcePosition.of(token.endLine, token.endColumn);
    }

    /**
     * Returns all tokens of {@code sql} except whitespace and plain comments. The tokens inside a
     * hint comment are included.
     */
    public static List<Token> tokenizeSql(String sql) {
        List<Token> tokens = new ArrayList<>();
        HintGrammarTokenManager lexer = HintedSql.createLexer(sql);
        for (Token token = lexer.getNextToken();
                token.kind != HintGrammarConstants.EOF;
                token = lexer.getNextToken()) {
            tokens.add(token);
        }
        return tokens;
    }

    /** Returns the comments between {@code token} and the preceding token, in source order. */
    public static List<Token> getPrecedingComments(Token token) {
        List<Token> comments = new ArrayList<>();
        for (Token skipped = token.specialToken; skipped != null; skipped = skipped.specialToken) {
            if (!skipped.image.isBlank()) {
                comments.add(skipped);
            }
        }
        Collections.reverse(comments);
        return comments;
    }

    /** Returns the text of {@code token}, without the quotes if it is a string or a quoted name. */
    public static String unquoteToken(Token token) {
        if (token.kind != HintGrammarConstants.STRING
                && token.kind != HintGrammarConstants.QUOTED_NAME) {
            return token.image;
        }
        String quote = token.image.substring(0, 1);
        return token.image.substring(1, token.image.length() - 1).replace(quote + quote, quote);
    }

    /**
     * Returns the index of the last token of the qualified name, such as {@code a.b.c}, that starts
     * at {@code firstIndex}.
     */
    public static int findQualifiedNameEnd(List<Token> tokens, int firstIndex) {
        int lastIndex = firstIndex;
        while (lastIndex + 2 < tokens.size() && tokens.get(lastIndex + 1).image.equals(".")) {
            lastIndex += 2;
        }
        return lastIndex;
    }
}
