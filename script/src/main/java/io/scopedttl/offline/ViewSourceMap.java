// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static io.scopedttl.parser.grammar.HintGrammarConstants.COMMA;
import static io.scopedttl.parser.grammar.HintGrammarConstants.EQUALS;
import static io.scopedttl.parser.grammar.HintGrammarConstants.HINT_BEGIN;
import static io.scopedttl.parser.grammar.HintGrammarConstants.HINT_END;
import static io.scopedttl.parser.grammar.HintGrammarConstants.LPAREN;
import static io.scopedttl.parser.grammar.HintGrammarConstants.QUOTED_NAME;
import static io.scopedttl.parser.grammar.HintGrammarConstants.RPAREN;
import static io.scopedttl.parser.grammar.HintGrammarConstants.SELECT;
import static io.scopedttl.parser.grammar.HintGrammarConstants.WORD;
import static java.util.stream.Collectors.toList;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.Hint;
import io.scopedttl.parser.HintedSql;
import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.script.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Maps positions in the SQL that Flink stores for a view to positions in the user's statement. */
final class ViewSourceMap {
    private static final Set<String> FROM_CLAUSE_TERMINATORS =
            Set.of(
                    "SELECT",
                    "WHERE",
                    "GROUP",
                    "HAVING",
                    "WINDOW",
                    "ORDER",
                    "LIMIT",
                    "UNION",
                    "EXCEPT",
                    "INTERSECT",
                    "VALUES");

    /** The tokens that precede a hinted SELECT list or a hinted relation's name. */
    private static final Set<String> OWNER_PREFIXES =
            Set.of("SELECT", "FROM", "JOIN", "TABLE", ",");

    private final Statement sourceStatement;
    private final String storedSql;
    private @Nullable Map<SourcePosition, SourcePosition> sourcePositions;

    ViewSourceMap(Statement sourceStatement, String storedSql) {
        this.sourceStatement = sourceStatement;
        this.storedSql = storedSql;
    }

    /**
     * Returns the position in the user's file of the SELECT, hint or relation at {@code
     * storedPosition}, matched by occurrence index. If the occurrence counts differ, returns the
     * statement's start.
     */
    SourcePosition toFilePosition(SourcePosition storedPosition) {
        if (sourcePositions == null) {
            sourcePositions = matchAnchors();
        }
        SourcePosition sourcePosition = sourcePositions.get(storedPosition.withView(null));
        return (sourcePosition == null
                        ? sourceStatement.getStartPosition()
                        : sourceStatement.getText().toFilePosition(sourcePosition))
                .withView(storedPosition.getView());
    }

    private Map<SourcePosition, SourcePosition> matchAnchors() {
        Map<SourcePosition, SourcePosition> mapping = new HashMap<>();
        Map<String, List<SourcePosition>> sourceAnchors =
                findAnchorPositions(sourceStatement.getTokens(), sourceStatement.getPaddedSql());
        Map<String, List<SourcePosition>> storedAnchors =
                findAnchorPositions(Tokens.tokenizeSql(storedSql), storedSql);
        storedAnchors.forEach((name, stored) -> {
            List<SourcePosition> source = sourceAnchors.getOrDefault(name, List.of());
            if (source.size() == stored.size()) {
                for (int i = 0; i < stored.size(); i++) {
                    mapping.putIfAbsent(stored.get(i), source.get(i));
                }
            }
        });
        return mapping;
    }

    private static Map<String, List<SourcePosition>> findAnchorPositions(
            List<Token> tokens, String sql) {
        Map<String, List<SourcePosition>> anchors = new HashMap<>();
        BiConsumer<String, SourcePosition> addAnchor =
                (name, position) ->
                        anchors.computeIfAbsent(name, any -> new ArrayList<>()).add(position);
        List<SourcePosition> tokenStarts =
                tokens.stream().map(Tokens::getStartPosition).collect(toList());
        ToIntFunction<Hint> anchorIndex =
                hint -> Collections.binarySearch(tokenStarts, hint.getAnchor().getStartPosition());
        HintedSql.parse(sql).getHints().stream()
                .filter(hint -> hint.getRetention() != null)
                .sorted(
                        Comparator.comparingInt(
                                hint -> findOwnerIndex(tokens, anchorIndex.applyAsInt(hint))))
                .forEach(hint ->
                        addAnchor.accept("hint " + hint.getRetention(), hint.getPosition()));
        // For each depth of parentheses, whether a comma is followed by a relation, as in a FROM
        // clause.
        Deque<Boolean> inFromClause = new ArrayDeque<>(List.of(false));
        SourcePosition hintPosition = SourcePosition.UNKNOWN;
        for (int i = 0; i + 1 < tokens.size(); i++) {
            Token token = tokens.get(i);
            Token next = tokens.get(i + 1);
            String word = token.image.toUpperCase(Locale.ROOT);
            boolean explicitTable = word.equals("TABLE") && isIdentifier(next);
            if (word.equals("SELECT") || explicitTable) {
                addAnchor.accept("select", Tokens.getStartPosition(token));
            }
            if (StringUtils.endsWithIgnoreCase(
                    Tokens.unquoteToken(token), HintFormatter.HINT_NAME)) {
                hintPosition = Tokens.getStartPosition(token);
            }
            if (token.kind == EQUALS && hintPosition.getLine() > 0) {
                addAnchor.accept("keyed", hintPosition);
                hintPosition = SourcePosition.UNKNOWN;
            }
            if (token.kind == HINT_END) {
                hintPosition = SourcePosition.UNKNOWN;
            }
            if (token.kind == LPAREN || token.kind == HINT_BEGIN) {
                inFromClause.push(false);
            } else if ((token.kind == RPAREN || token.kind == HINT_END)
                    && inFromClause.size() > 1) {
                inFromClause.pop();
            } else if (word.equals("FROM") || FROM_CLAUSE_TERMINATORS.contains(word)) {
                inFromClause.pop();
                inFromClause.push(word.equals("FROM"));
            }
            if (isIdentifier(next)
                    && (explicitTable
                            || word.equals("FROM")
                            || word.equals("JOIN")
                            || (token.kind == COMMA && inFromClause.element()))) {
                Token name = tokens.get(Tokens.findQualifiedNameEnd(tokens, i + 1));
                addAnchor.accept(
                        "relation " + Tokens.unquoteToken(name), Tokens.getStartPosition(next));
            }
        }
        return anchors;
    }

    /**
     * Returns the sort key of the hint that follows the token at {@code anchorIndex}. A hint that
     * follows a subquery or its alias is stored after that subquery's SELECT, so its key is the
     * index of the subquery's start. For any other hint it is {@code anchorIndex}.
     */
    private static int findOwnerIndex(List<Token> tokens, int anchorIndex) {
        int depth = 0;
        boolean hasSelect = false;
        for (int i = anchorIndex; i > 0 && depth >= 0; i--) {
            Token token = tokens.get(i);
            if (depth == 0 && OWNER_PREFIXES.contains(token.image.toUpperCase(Locale.ROOT))) {
                break;
            }
            depth += token.kind == RPAREN ? 1 : token.kind == LPAREN ? -1 : 0;
            hasSelect |= token.kind == SELECT;
            boolean isBodyOfWith =
                    depth == 1 && token.kind == SELECT && tokens.get(i - 1).kind == RPAREN;
            if (isBodyOfWith || (depth == 0 && hasSelect)) {
                return i;
            }
        }
        return anchorIndex;
    }

    private static boolean isIdentifier(Token token) {
        return token.kind == WORD || token.kind == QUOTED_NAME;
    }
}
