// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import io.scopedttl.parser.grammar.HintGrammarConstants;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import org.jspecify.annotations.Nullable;

/** The token that precedes a hint. It locates the hinted node in Flink's syntax tree. */
public final class HintAnchor {
    private final Token token;
    private final @Nullable Token openingParenthesis;
    private final Token lastNonClosingToken;

    HintAnchor(Token token, @Nullable Token openingParenthesis, Token lastNonClosingToken) {
        this.token = token;
        this.openingParenthesis = openingParenthesis;
        this.lastNonClosingToken = lastNonClosingToken;
    }

    /**
     * Returns the end position of the last token before the hint that is not a closing parenthesis.
     */
    public SourcePosition getLastNonClosingTokenEnd() {
        return Tokens.getEndPosition(lastNonClosingToken);
    }

    public boolean isSelect() {
        return token.kind == HintGrammarConstants.SELECT;
    }

    public SourcePosition getStartPosition() {
        return Tokens.getStartPosition(token);
    }

    public SourcePosition getEndPosition() {
        return Tokens.getEndPosition(token);
    }

    /**
     * Returns the position of the matching opening parenthesis, or null if the token closes none.
     */
    public @Nullable SourcePosition getOpeningParenthesisPosition() {
        return openingParenthesis == null ? null : Tokens.getStartPosition(openingParenthesis);
    }
}
