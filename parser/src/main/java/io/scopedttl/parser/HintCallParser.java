// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static io.scopedttl.hint.HintFormatter.HINT_NAME;
import static io.scopedttl.parser.grammar.HintGrammarConstants.INTERVAL;
import static io.scopedttl.parser.grammar.HintGrammarConstants.QUOTED_NAME;
import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;
import static io.scopedttl.parser.grammar.HintGrammarConstants.WORD;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.grammar.HintGrammar.Argument;
import io.scopedttl.parser.grammar.HintGrammar.Call;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Parses and validates one {@code NAME(arguments)} call of a hint comment. */
final class HintCallParser {

    private static final String VENDOR_HINT_NAME = "JOIN_STATE_TTL";
    private static final String USAGE_EXAMPLE = formatUsageExample(Set.of());
    private static final LevenshteinDistance TYPO_DISTANCE = new LevenshteinDistance(2);
    private static final int MAX_EXCERPT_LENGTH = 60;

    private HintCallParser() {}

    /**
     * Returns true if scoped-ttl handles {@code call}. Returns false for other hints, and for the
     * keyed form that Flink parses itself.
     */
    static boolean isScopedHint(Call call) {
        String name = getNormalizedName(call);
        if (name.equals(HINT_NAME)) {
            return call.arguments.isEmpty() || call.arguments.stream().anyMatch(a -> a.key == null);
        }
        return name.equals(VENDOR_HINT_NAME)
                || name.equals("TTL")
                || TYPO_DISTANCE.apply(name, HINT_NAME) >= 0;
    }

    static Hint parseHint(Call call, HintAnchor anchor) {
        SourcePosition position = Tokens.getStartPosition(call.name);
        String name = getNormalizedName(call);
        if (!name.equals(HINT_NAME) && !name.equals(VENDOR_HINT_NAME)) {
            throw Hint.createError(
                    position, "there is no hint " + call.name.image, "Write " + HINT_NAME);
        }
        if (!call.complete) {
            throw Hint.createError(
                    position, "it needs its arguments in parentheses", USAGE_EXAMPLE);
        }
        Retention retention = null;
        Set<Retention.Option> options = EnumSet.noneOf(Retention.Option.class);
        Map<String, Retention> inputRetentions = new LinkedHashMap<>();
        for (Argument argument : call.arguments) {
            if (argument.value.isEmpty()) {
                throw Hint.createError(position, "a duration is missing", USAGE_EXAMPLE);
            } else if (argument.key != null) {
                parseInputRetention(argument, anchor, inputRetentions);
            } else if (name.equals(VENDOR_HINT_NAME)) {
                throw Hint.createError(
                        position,
                        VENDOR_HINT_NAME + " takes only 'input' = duration pairs",
                        USAGE_EXAMPLE);
            } else if (findOption(argument.value) != null) {
                options.add(findOption(argument.value));
            } else if (retention == null) {
                retention = parseRetention(argument.value);
            } else {
                throw Hint.createError(
                        Tokens.getStartPosition(argument.value.get(0)),
                        formatExcerpt(argument.value) + " follows the duration " + retention,
                        "Give a scope one duration, and as options only EVENT_TIME, REFRESH_ON_READ or RETRACT_ON_EXPIRY");
            }
        }
        if (retention != null) {
            retention = retention.withOptions(options);
        } else if (!options.isEmpty()) {
            throw Hint.createError(
                    position,
                    options.iterator().next() + " needs a duration for the scope",
                    formatUsageExample(Set.of(options.iterator().next())));
        }
        return new Hint(position, anchor, retention, inputRetentions);
    }

    private static Retention.@Nullable Option findOption(List<Token> value) {
        return value.size() == 1 && isTextToken(value.get(0))
                ? EnumUtils.getEnumIgnoreCase(
                        Retention.Option.class, Tokens.unquoteToken(value.get(0)))
                : null;
    }

    private static void parseInputRetention(
            Argument argument, HintAnchor anchor, Map<String, Retention> inputRetentions) {
        SourcePosition position = Tokens.getStartPosition(argument.value.get(0));
        if (argument.key.size() != 1 || !isTextToken(argument.key.get(0))) {
            throw Hint.createError(
                    position,
                    "the input of " + formatExcerpt(argument.value) + " has no proper name",
                    "Write, for example, 'orders' = '1h'");
        }
        String inputName = Tokens.unquoteToken(argument.key.get(0));
        if (!anchor.isSelect()) {
            throw Hint.createError(
                    position,
                    "only a SELECT has inputs such as " + formatExcerpt(argument.key),
                    "Put the hint right after SELECT");
        }
        if (inputRetentions.put(inputName, parseRetention(argument.value)) != null) {
            throw Hint.createError(
                    position,
                    "the input " + formatExcerpt(argument.key) + " is named twice",
                    "Give it one duration");
        }
    }

    private static Retention parseRetention(List<Token> value) {
        try {
            return Retention.of(parseDuration(value));
        } catch (IllegalArgumentException e) {
            throw Hint.createError(
                    Tokens.getStartPosition(value.get(0)),
                    formatExcerpt(value) + " is not a retention: " + e.getMessage(),
                    "Write, for example, '90 min', '12h', '30d', or '0' for never");
        }
    }

    private static Duration parseDuration(List<Token> value) {
        if (value.size() == 1 && value.get(0).kind == STRING) {
            return DurationParser.parse(Tokens.unquoteToken(value.get(0)));
        }
        if (value.size() < 3 || value.get(0).kind != INTERVAL || value.get(1).kind != STRING) {
            throw new IllegalArgumentException(
                    "a duration stands in single quotes, or is a positive INTERVAL literal");
        }
        return DurationParser.parseInterval(
                Tokens.unquoteToken(value.get(1)), getTokenImages(value.subList(2, value.size())));
    }

    private static String getNormalizedName(Call call) {
        return (call.name.kind == QUOTED_NAME ? Tokens.unquoteToken(call.name) : call.name.image)
                .toUpperCase(Locale.ROOT);
    }

    private static boolean isTextToken(Token token) {
        return token.kind == STRING || token.kind == QUOTED_NAME || token.kind == WORD;
    }

    private static List<String> getTokenImages(List<Token> tokens) {
        return tokens.stream().map(token -> token.image).collect(Collectors.toList());
    }

    private static String formatExcerpt(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        tokens.forEach(t -> text.append(t.specialToken == null ? "" : " ").append(t.image));
        return StringUtils.abbreviate(text.toString().strip(), MAX_EXCERPT_LENGTH);
    }

    private static String formatUsageExample(Set<Retention.Option> options) {
        return "Write, for example, "
                + HintFormatter.formatCall(Retention.of(Duration.ofHours(1)).withOptions(options));
    }
}
