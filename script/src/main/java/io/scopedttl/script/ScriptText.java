// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file's text with variables substituted and edits applied, and the mapping of its positions back
 * to the file.
 */
public final class ScriptText {
    public static final String BYTE_ORDER_MARK = "\uFEFF";

    static final String VARIABLE_NAME = "[\\p{L}_][\\p{L}\\p{N}_.:-]*";

    private static final Pattern VARIABLE = Pattern.compile("(\\$)?\\$\\{(" + VARIABLE_NAME + ")}");

    private final String file;
    private final LineIndex source;
    private final @Nullable Map<String, String> variables;
    private final LineIndex expanded;

    /** The replacements, keyed by their offset in the expanded text. */
    private final NavigableMap<Integer, Replacement> replacements = new TreeMap<>();

    private final NavigableMap<SourcePosition, String> undefinedVariables = new TreeMap<>();

    private static final class Replacement {
        final int startOffset;
        final int endOffset;
        final String text;

        /**
         * The name of the variable if it is left unsubstituted because it has no value; otherwise
         * null.
         */
        final @Nullable String undefinedVariable;

        Replacement(
                int startOffset, int endOffset, String text, @Nullable String undefinedVariable) {
            this.startOffset = startOffset;
            this.endOffset = endOffset;
            this.text = text;
            this.undefinedVariable = undefinedVariable;
        }
    }

    private ScriptText(
            String file,
            LineIndex source,
            @Nullable Map<String, String> variables,
            List<Edit> edits) {
        this.file = file;
        this.source = source;
        this.variables = variables;
        List<Replacement> pendingReplacements = new ArrayList<>();
        for (Edit edit : edits) {
            if (file.equals(edit.getStart().getFile())) {
                int start = source.toOffset(edit.getStart());
                int end = source.toOffset(edit.getEnd());
                pendingReplacements.add(
                        new Replacement(start, end, substituteVariables(edit.getText()), null));
            }
        }
        if (variables != null) {
            VARIABLE.matcher(source.text)
                    .results()
                    .forEach(variable -> pendingReplacements.add(createReplacement(variable)));
        }
        pendingReplacements.sort(
                Comparator.comparingInt(replacement ->
                        2 * replacement.startOffset
                                + (replacement.endOffset > replacement.startOffset ? 1 : 0)));
        StringBuilder text = new StringBuilder();
        int copiedOffset = 0;
        for (Replacement next : pendingReplacements) {
            if (next.startOffset >= copiedOffset) {
                replacements.put(
                        text.append(source.text, copiedOffset, next.startOffset).length(), next);
                text.append(next.text);
                copiedOffset = next.endOffset;
            }
        }
        expanded =
                replacements.isEmpty()
                        ? source
                        : new LineIndex(
                                text.append(source.text, copiedOffset, source.text.length())
                                        .toString());
        replacements.forEach((offset, replacement) ->
                Optional.ofNullable(replacement.undefinedVariable)
                        .ifPresent(name ->
                                undefinedVariables.put(expanded.toPosition(offset, null), name)));
    }

    /** Reads {@code file} without substituting variables, so {@code ${NAME}} is literal text. */
    public static ScriptText readFile(Path file) {
        return fromContent(file.toString(), readContent(file));
    }

    /** Returns the decoded content of {@code file}, including a byte order mark. */
    public static String readContent(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new ScriptException(
                    new SourcePosition(file.toString(), 0, 0, null),
                    ErrorFormatter.describeIoFailure(e));
        }
    }

    /** Like {@link #readFile}, for a {@code content} that has already been read. */
    public static ScriptText fromContent(String file, String content) {
        LineIndex source = new LineIndex(StringUtils.removeStart(content, BYTE_ORDER_MARK));
        return new ScriptText(file, source, null, List.of());
    }

    public ScriptText withVariables(Map<String, String> values) {
        return new ScriptText(file, source, values, List.of());
    }

    /**
     * Returns a copy with {@code edits} applied. Edits of other files, and edits that overlap an
     * earlier one, are skipped.
     */
    public ScriptText withEdits(List<Edit> edits) {
        return new ScriptText(file, source, variables, edits);
    }

    private Replacement createReplacement(MatchResult variable) {
        String value =
                variable.group(1) != null
                        ? variable.group().substring(1)
                        : Objects.requireNonNull(variables).get(variable.group(2));
        return new Replacement(
                variable.start(),
                variable.end(),
                value == null ? variable.group() : value,
                value == null ? variable.group(2) : null);
    }

    private String substituteVariables(String text) {
        return variables == null
                ? text
                : VARIABLE.matcher(text)
                        .replaceAll(variable ->
                                Matcher.quoteReplacement(createReplacement(variable).text));
    }

    public String getFile() {
        return file;
    }

    @Override
    public String toString() {
        return expanded.text;
    }

    /**
     * Returns the expanded text from the first character of {@code first} to the last character of
     * {@code last}.
     */
    String getExpandedText(Token first, Token last) {
        return expanded.text.substring(
                expanded.toOffset(Tokens.getStartPosition(first)),
                expanded.toOffset(Tokens.getEndPosition(last)) + 1);
    }

    /**
     * Like {@link #getExpandedText}, but returns the file's original text, without variable
     * substitution.
     */
    public String getSourceText(Token first, Token last) {
        return source.text.substring(
                source.toOffset(getStartPosition(first)), source.toOffset(getEndPosition(last)));
    }

    /** Returns the file's first line break, or a line feed if it has none. */
    public String getLineSeparator() {
        Matcher lineBreak = LineIndex.LINE_BREAK.matcher(source.text);
        return lineBreak.find() ? lineBreak.group() : "\n";
    }

    /** Returns the variable reference that starts at {@code position} of the file, if any. */
    public Optional<String> findVariableAt(SourcePosition position) {
        if (position.getLine() == 0) {
            return Optional.empty();
        }
        Matcher variable =
                VARIABLE.matcher(source.text)
                        .region(source.toOffset(position), source.text.length());
        return variable.lookingAt() ? Optional.of(variable.group()) : Optional.empty();
    }

    /** Returns a variable reference that {@code edit} would remove from the file, if any. */
    public Optional<String> findRemovedVariable(Edit edit) {
        String replacedText =
                source.text.substring(
                        source.toOffset(edit.getStart()), source.toOffset(edit.getEnd()));
        return VARIABLE.matcher(replacedText)
                .results()
                .map(MatchResult::group)
                .filter(variable ->
                        StringUtils.countMatches(edit.getText(), variable)
                                < StringUtils.countMatches(replacedText, variable))
                .findFirst();
    }

    /**
     * Returns true if {@code token} comes from a variable's value that continues after it, so that
     * the file has no position directly after the token.
     */
    public boolean endsInsideVariable(Token token) {
        int offset = expanded.toOffset(Tokens.getEndPosition(token));
        Map.Entry<Integer, Replacement> last = replacements.floorEntry(offset);
        return last != null
                && offset + 1 - last.getKey() < last.getValue().text.stripTrailing().length();
    }

    /** Returns the names of the undefined variables in {@code token}, by position. */
    Map<SourcePosition, String> findUndefinedVariables(Token token) {
        return undefinedVariables.subMap(
                Tokens.getStartPosition(token), true, Tokens.getEndPosition(token), true);
    }

    /**
     * Maps a position in the expanded text to the file. Text that came from a variable or an edit
     * maps to the start of that variable or edit.
     */
    public SourcePosition toFilePosition(SourcePosition expandedPosition) {
        return toFilePosition(expanded.toOffset(expandedPosition), false);
    }

    public SourcePosition getStartPosition(Token token) {
        return toFilePosition(Tokens.getStartPosition(token));
    }

    public SourcePosition getEndPosition(Token token) {
        return toFilePosition(expanded.toOffset(Tokens.getEndPosition(token)), true);
    }

    private SourcePosition toFilePosition(int offset, boolean isEndPosition) {
        Map.Entry<Integer, Replacement> last = replacements.floorEntry(offset);
        int endAdjustment = isEndPosition ? 1 : 0;
        if (last == null) {
            return source.toPosition(offset + endAdjustment, file);
        }
        Replacement replacement = last.getValue();
        int offsetAfterReplacement = offset - last.getKey() - replacement.text.length();
        return source.toPosition(
                offsetAfterReplacement >= 0
                        ? replacement.endOffset + offsetAfterReplacement + endAdjustment
                        : isEndPosition ? replacement.endOffset : replacement.startOffset,
                file);
    }
}
