// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import io.scopedttl.parser.grammar.HintGrammar;
import io.scopedttl.parser.grammar.HintGrammar.Call;
import io.scopedttl.parser.grammar.HintGrammar.Comment;
import io.scopedttl.parser.grammar.HintGrammarConstants;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the retention hints from a statement's tokens, and records the token that precedes each.
 */
final class HintCollector implements HintGrammar.Listener {
    private final List<Hint> hints = new ArrayList<>();
    private final Deque<Token> openParentheses = new ArrayDeque<>();
    private @Nullable Token previousToken;
    private @Nullable Token previousOpeningParenthesis;
    private @Nullable Token lastNonClosingToken;
    private @Nullable Token firstTooDeepParenthesis;

    List<Hint> getHints() {
        if (firstTooDeepParenthesis != null && !hints.isEmpty()) {
            throw Hint.createError(
                    Tokens.getStartPosition(firstTooDeepParenthesis),
                    "a hinted statement may nest " + HintedSql.MAX_NESTING_DEPTH + " parentheses",
                    "Move inner queries into views");
        }
        return List.copyOf(hints);
    }

    @Override
    public void token(Token token) {
        previousToken = token;
        boolean isClosingParenthesis = token.kind == HintGrammarConstants.RPAREN;
        previousOpeningParenthesis = isClosingParenthesis ? openParentheses.poll() : null;
        lastNonClosingToken = isClosingParenthesis ? lastNonClosingToken : token;
        if (token.kind == HintGrammarConstants.LPAREN) {
            openParentheses.push(token);
            if (firstTooDeepParenthesis == null
                    && openParentheses.size() > HintedSql.MAX_NESTING_DEPTH) {
                firstTooDeepParenthesis = token;
            }
        }
    }

    @Override
    public void comment(Comment comment) {
        Call lastKeptCall = null;
        boolean hasScopedHint = false;
        for (Call call : comment.calls) {
            if (HintCallParser.isScopedHint(call)) {
                hints.add(parseHint(call, comment));
                blankTokens(call.name, call.comma == null ? call.last : call.comma);
                hasScopedHint = true;
            } else {
                lastKeptCall = call;
            }
        }
        if (hasScopedHint && lastKeptCall == null) {
            blankTokens(comment.begin, comment.end);
        } else if (hasScopedHint && lastKeptCall != null && lastKeptCall.comma != null) {
            blankTokens(lastKeptCall.comma, lastKeptCall.comma);
        }
    }

    private Hint parseHint(Call call, Comment comment) {
        SourcePosition position = Tokens.getStartPosition(call.name);
        if (comment.end == null) {
            throw Hint.createError(position, "its comment is not closed", "End it with */");
        }
        if (previousToken == null || lastNonClosingToken == null) {
            throw Hint.createInvalidPositionError(position);
        }
        return HintCallParser.parseHint(
                call,
                new HintAnchor(previousToken, previousOpeningParenthesis, lastNonClosingToken));
    }

    private static void blankTokens(Token first, Token last) {
        for (Token token = first; token != last.next; token = token.next) {
            char[] image = token.image.toCharArray();
            for (int i = 0; i < image.length; i++) {
                image[i] = image[i] == '\n' || image[i] == '\r' ? image[i] : ' ';
            }
            token.image = new String(image);
        }
    }
}
