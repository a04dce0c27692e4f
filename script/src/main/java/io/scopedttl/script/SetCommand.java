// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.grammar.HintGrammarConstants.EQUALS;
import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;

import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.Token;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A {@code SET} or {@code RESET}. It is parsed here because Flink's parser needs the current
 * dialect's jar, and needs quotes around a value with a space.
 */
public final class SetCommand {
    private final @Nullable String key;
    private final @Nullable String value;

    private SetCommand(@Nullable String key, @Nullable String value) {
        this.key = key;
        this.value = value;
    }

    /**
     * Parses {@code statement}. Returns empty if it is not a SET or RESET, or is malformed, which
     * Flink's parser then reports.
     */
    public static Optional<SetCommand> parse(Statement statement) {
        boolean isSet = statement.getFirstKeyword().equals("SET");
        if (!isSet && !statement.getFirstKeyword().equals("RESET")) {
            return Optional.empty();
        }
        List<Token> argumentTokens = statement.getTokens().subList(1, statement.getTokens().size());
        if (argumentTokens.isEmpty()) {
            return Optional.of(new SetCommand(null, null));
        }
        int equalsIndex =
                (int) argumentTokens.stream().takeWhile(token -> token.kind != EQUALS).count();
        Optional<String> key =
                extractText(statement, argumentTokens.subList(0, equalsIndex))
                        .filter(name -> !StringUtils.containsWhitespace(name));
        if (isSet != (equalsIndex < argumentTokens.size())) {
            return Optional.empty();
        }
        if (!isSet) {
            return key.map(name -> new SetCommand(name, null));
        }
        List<Token> valueTokens = argumentTokens.subList(equalsIndex + 1, argumentTokens.size());
        Optional<String> value = extractText(statement, valueTokens);
        return key.flatMap(name -> value.map(text -> new SetCommand(name, text)));
    }

    /**
     * Returns the text of a key or value. Returns empty if {@code tokens} continue after a string
     * or span lines, which indicates a missing semicolon.
     */
    private static Optional<String> extractText(Statement statement, List<Token> tokens) {
        if (tokens.size() == 1) {
            return Optional.of(Tokens.unquoteToken(tokens.get(0)).trim());
        }
        return tokens.isEmpty()
                        || tokens.get(0).kind == STRING
                        || tokens.get(0).beginLine != tokens.get(tokens.size() - 1).endLine
                ? Optional.empty()
                : Optional.of(
                        statement
                                .getText()
                                .getExpandedText(tokens.get(0), tokens.get(tokens.size() - 1)));
    }

    /**
     * Returns the option key, or null for a SET or RESET without arguments, which applies to all
     * options.
     */
    public @Nullable String getKey() {
        return key;
    }

    /** Returns the option value, or null unless the statement sets an option. */
    public @Nullable String getValue() {
        return value;
    }
}
