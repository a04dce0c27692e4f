// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.grammar.HintGrammarConstants.EQUALS;
import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;

import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.parser.grammar.Token;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.io.JsonStringEncoder;

/**
 * Redacts option values that may be credentials, because Flink and connectors quote them in their
 * messages.
 */
public final class SecretRedactor {
    public static final SecretRedactor NONE = new SecretRedactor();

    private static final Set<String> TOKENS_BEFORE_KEY = Set.of("(", ",", "SET");

    /**
     * Matches the secret option names of connectors, in addition to those that Flink classifies as
     * sensitive.
     */
    private static final Pattern SECRET_NAME =
            Pattern.compile(
                    "(?i)pass|pwd|credential|auth|user.?info|(access|private|account|api).?key");

    private static final Pattern URL_WITH_CREDENTIALS = Pattern.compile(":.*[:/][^/]*@");

    private final Set<String> secretValues = new HashSet<>();

    private SecretRedactor() {}

    public static SecretRedactor collectSecrets(
            List<Script> scripts, Map<String, String> flinkOptions, Map<String, String> variables) {
        SecretRedactor redactor = new SecretRedactor();
        flinkOptions.forEach(redactor::addIfSecret);
        variables.forEach(redactor::addIfSecret);
        for (Statement statement :
                scripts.stream()
                        .flatMap(script -> script.getStatements().stream())
                        .collect(Collectors.toList())) {
            redactor.addSecretOptions(statement.getTokens());
            SetCommand.parse(statement)
                    .ifPresent(setting ->
                            redactor.addIfSecret(
                                    StringUtils.defaultString(setting.getKey()),
                                    StringUtils.defaultString(setting.getValue())));
        }
        return redactor;
    }

    /**
     * Collects the secret options in the tokens. A pair that lacks its {@code =} or its quotes
     * counts too, because a syntax error would quote it.
     */
    private void addSecretOptions(List<Token> tokens) {
        for (int i = 1; i + 1 < tokens.size(); i++) {
            Token key = tokens.get(i);
            String previousToken = tokens.get(i - 1).image.toUpperCase(Locale.ROOT);
            int value = tokens.get(i + 1).kind == EQUALS ? i + 2 : i + 1;
            boolean isPair =
                    value == i + 2 && value < tokens.size() && tokens.get(value).kind == STRING;
            boolean isKey =
                    (key.kind == STRING || isPair) && TOKENS_BEFORE_KEY.contains(previousToken);
            if (isKey && value < tokens.size()) {
                addIfSecret(key.image, StringUtils.unwrap(tokens.get(value).image, '\''));
            }
        }
    }

    private void addIfSecret(String key, String value) {
        if (StringUtils.unwrap(key, '\'').startsWith(TableTtlSetting.KEY_PREFIX)) {
            // The key ends with a table name, such as "authors", and the value is a duration.
            return;
        }
        boolean containsCredentials =
                URL_WITH_CREDENTIALS.matcher(value).find()
                        || (value.contains("=") && isSecretName(value));
        boolean hasContent =
                value.chars().anyMatch(Character::isLetterOrDigit) || value.length() > 2;
        if (hasContent && (isSecretName(key) || containsCredentials)) {
            // Add the raw, SQL-unescaped and SQL-escaped forms, and the JSON-escaped form of each.
            for (String form : List.of(value, value.replace("''", "'"), value.replace("'", "''"))) {
                secretValues.add(form);
                secretValues.add(new String(JsonStringEncoder.getInstance().quoteAsString(form)));
            }
        }
    }

    private static boolean isSecretName(String name) {
        return GlobalConfiguration.isSensitive(name) || SECRET_NAME.matcher(name).find();
    }

    public String redactSecrets(String text) {
        if (secretValues.isEmpty()) {
            return text;
        }
        String secretsPattern =
                secretValues.stream()
                        .sorted(Comparator.comparingInt(String::length).reversed())
                        .map(Pattern::quote)
                        .collect(Collectors.joining("|"));
        // Match whole words only. Otherwise a one-letter password would be redacted inside other
        // words, which would reveal it.
        return text.replaceAll(
                "(?<!\\p{Alnum})(" + secretsPattern + ")(?!\\p{Alnum})",
                GlobalConfiguration.HIDDEN_CONTENT);
    }
}
