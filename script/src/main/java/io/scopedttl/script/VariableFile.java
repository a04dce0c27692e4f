// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import io.scopedttl.position.SourcePosition;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Parses variable files in the {@code .env} format. The format has no specification, so syntax that
 * shells and dotenv libraries interpret differently is an error. No error contains a value.
 */
public final class VariableFile {
    private static final Pattern BLANK_OR_COMMENT = Pattern.compile("\\h*+(?:#[^\\n]*+)?\\n");
    private static final Pattern ASSIGNMENT =
            Pattern.compile("\\h*+(?:export\\h++(?!=))?(" + ScriptText.VARIABLE_NAME + ")\\h*+=");
    private static final Pattern SINGLE_QUOTED = Pattern.compile("\\h*+'([^']*+)'");
    private static final Pattern DOUBLE_QUOTED =
            Pattern.compile("(?s)\\h*+\"((?:[^\"\\\\]++|\\\\.)*+)\"");
    private static final Pattern OPENING_QUOTE = Pattern.compile("\\h*+['\"]");
    private static final Pattern UNQUOTED = Pattern.compile("([^\\n]*?)(\\h#[^\\n]*+)?\\n");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]*+)}|\\$(\\w++)");
    private static final Pattern REFERENCE_OR_ESCAPE =
            Pattern.compile(REFERENCE.pattern() + "|\\\\[\\\\\"$`nrt]");

    private final String file;
    private final LineIndex lines;
    private final Matcher matcher;
    private final Map<String, String> variables;
    private int offset;
    private int entryOffset;

    private VariableFile(Path file, Map<String, String> variables) {
        this.file = file.toString();
        this.variables = variables;
        String text = ScriptText.readFile(file).toString();
        lines = new LineIndex(LineIndex.LINE_BREAK.matcher(text).replaceAll("\n") + "\n");
        matcher = BLANK_OR_COMMENT.matcher(lines.text);
    }

    /**
     * Returns the variables of {@code files}, overridden by {@code overrides}. A later definition
     * overrides an earlier one.
     */
    public static Map<String, String> loadVariables(
            List<Path> files, Map<String, String> overrides) {
        Map<String, String> variables = new LinkedHashMap<>(overrides);
        for (Path file : files) {
            new VariableFile(file, variables).parseEntries(overrides);
        }
        return variables;
    }

    private void parseEntries(Map<String, String> overrides) {
        while (offset < lines.text.length()) {
            entryOffset = offset;
            if (consumePattern(ASSIGNMENT)) {
                String name = matcher.group(1);
                variables.put(name, overrides.getOrDefault(name, parseValue(name)));
            } else if (!consumePattern(BLANK_OR_COMMENT)) {
                throw createError("Write NAME=VALUE, or begin a comment with #.");
            }
        }
    }

    private String parseValue(String name) {
        String value;
        if (consumePattern(SINGLE_QUOTED)) {
            value = matcher.group(1);
        } else if (consumePattern(DOUBLE_QUOTED)) {
            value = expandValue(name, matcher.group(1), REFERENCE_OR_ESCAPE);
        } else if (consumePattern(OPENING_QUOTE)) {
            throw createError("The quote of " + name + " is not closed.");
        } else {
            return parseUnquotedValue(name);
        }
        if (!consumePattern(BLANK_OR_COMMENT)) {
            throw createAmbiguityError(
                    name,
                    "text follows its closing quote. If the quotes belong to the value, enclose it"
                            + " in the other kind of quotes.");
        }
        return value;
    }

    private String parseUnquotedValue(String name) {
        consumePattern(UNQUOTED);
        String value = matcher.group(1).strip();
        String comment = StringUtils.defaultString(matcher.group(2));
        for (String quote : List.of("'", "\"", "`")) {
            if (StringUtils.countMatches(value, quote) % 2 == 1 && comment.contains(quote)) {
                throw createAmbiguityError(
                        name, "its # may begin a comment. Enclose the whole value in quotes.");
            }
        }
        return expandValue(name, value, REFERENCE);
    }

    private String expandValue(String name, String value, Pattern specialSequence) {
        return specialSequence
                .matcher(value)
                .replaceAll(sequence -> Matcher.quoteReplacement(expandSequence(name, sequence)));
    }

    private String expandSequence(String name, MatchResult sequence) {
        String bracedName = sequence.group(1);
        String bareName = sequence.group(2);
        if (bracedName != null) {
            String value = variables.get(bracedName);
            if (value == null) {
                throw createAmbiguityError(
                        name,
                        "its ${...} names no earlier variable, and the environment is not read."
                                + " For the literal text, use single quotes.");
            }
            return value;
        }
        if (bareName != null) {
            if (variables.containsKey(bareName)) {
                throw createAmbiguityError(
                        name,
                        "its $ may refer to a variable. Write ${NAME} for a reference, or use"
                                + " single quotes.");
            }
            return sequence.group();
        }
        String escapedCharacter = sequence.group().substring(1);
        if (StringUtils.isAlpha(escapedCharacter)) {
            throw createAmbiguityError(
                    name,
                    "\\n, \\r and \\t may be control characters. Write the character itself, or use"
                            + " single quotes.");
        }
        return escapedCharacter;
    }

    /** Advances past {@code pattern} and returns true if it matches at the current offset. */
    private boolean consumePattern(Pattern pattern) {
        if (!matcher.usePattern(pattern).region(offset, lines.text.length()).lookingAt()) {
            return false;
        }
        offset = matcher.end();
        return true;
    }

    private ScriptException createAmbiguityError(String name, String reason) {
        return createError("The value of " + name + " is ambiguous: " + reason);
    }

    private ScriptException createError(String message) {
        int line = lines.toPosition(entryOffset, file).getLine();
        return new ScriptException(new SourcePosition(file, line, 0, null), message);
    }
}
