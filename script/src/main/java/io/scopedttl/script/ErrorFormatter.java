// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.check.NotPlannedCheck;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.JobException;
import org.apache.flink.runtime.client.JobExecutionException;

/** Formats a failure as {@code file:line[:column]: cause}. */
public final class ErrorFormatter {
    /**
     * Only the innermost causes are shown, because Flink's outer exceptions have generic messages.
     */
    private static final int MAX_CAUSES = 3;

    private static final Pattern POSITION_PATTERN =
            Pattern.compile(
                    "(?:(?:From|[Aa]t) )?line (\\d{1,9}), column (\\d{1,9})(?: to line \\d+, column \\d+)?");

    /**
     * Matches the details at the end of a message: option values, a stack trace, or the list of
     * expected tokens.
     */
    private static final Pattern TRAILING_DETAILS_PATTERN =
            Pattern.compile(
                    "(?s)\\s*((Table|Model|Catalog|Module) options are:|\n\tat |Was expecting one of:).*");

    /**
     * Matches a string literal quoted in a syntax error. It is redacted, because after a misplaced
     * quote it can contain any part of a secret option.
     */
    private static final Pattern QUOTED_LITERAL = Pattern.compile("\\\\'.*\\\\'");

    /**
     * Matches an escaped backslash, or the Unicode escapes that JavaCC writes for non-ASCII text.
     */
    private static final Pattern JAVACC_ESCAPES =
            Pattern.compile("\\\\\\\\|(?:\\\\u\\p{XDigit}{4})++");

    /** Matches a character that is invisible or cannot be printed, so that its escape says more. */
    private static final Pattern INVISIBLE_CHARACTER = Pattern.compile("[\\p{C}\\p{Z}]");

    private ErrorFormatter() {}

    public static String formatFailure(Throwable failure) {
        return formatFailure(failure, SecretRedactor.NONE);
    }

    public static String formatFailure(Throwable failure, SecretRedactor secrets) {
        if (failure instanceof UserErrorException) {
            return String.valueOf(failure.getMessage());
        }
        ScriptException scriptException =
                ExceptionUtils.throwableOfType(failure, ScriptException.class);
        return scriptException == null
                ? "scoped-ttl: " + secrets.redactSecrets(joinCauses(collectCauseMessages(failure)))
                : toFinding(scriptException, secrets, "").toString();
    }

    public static Finding toFinding(
            ScriptException failure, SecretRedactor secrets, String suggestion) {
        List<String> causes = collectCauseMessages(failure);
        Statement statement = failure.getStatement();
        for (String cause : causes) {
            Matcher positionMatcher = POSITION_PATTERN.matcher(cause);
            // A position outside the statement refers to other SQL text, such as a view's.
            if (statement != null
                    && positionMatcher.find()
                    && statement.containsLine(Integer.parseInt(positionMatcher.group(1)))) {
                SourcePosition textPosition =
                        SourcePosition.of(
                                Integer.parseInt(positionMatcher.group(1)),
                                Integer.parseInt(positionMatcher.group(2)));
                return new Finding(
                        new NotPlannedCheck(),
                        statement.getText().toFilePosition(textPosition),
                        secrets.redactSecrets(removePosition(positionMatcher, cause)) + suggestion);
            }
        }
        return new Finding(
                new NotPlannedCheck(),
                failure.getPosition(),
                secrets.redactSecrets(joinCauses(causes)) + suggestion);
    }

    /**
     * Returns the reason why a file cannot be read or written. The JDK's message is often only the
     * file name.
     */
    public static String describeIoFailure(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "No such file or directory";
        }
        if (e instanceof AccessDeniedException) {
            return "Permission denied";
        }
        if (e instanceof FileSystemException) {
            return String.valueOf(((FileSystemException) e).getReason());
        }
        return e instanceof CharacterCodingException
                ? "Not UTF-8 text"
                : String.valueOf(e.getMessage());
    }

    private static String removePosition(Matcher positionMatcher, String message) {
        String before = message.substring(0, positionMatcher.start()).stripTrailing();
        String after = message.substring(positionMatcher.end());
        return StringUtils.stripStart(before + after, ":, ");
    }

    /**
     * Returns the non-redundant messages of {@code failure}, from the outermost exception to the
     * root cause.
     */
    private static List<String> collectCauseMessages(Throwable failure) {
        List<String> causes = new ArrayList<>();
        for (Throwable throwable : ExceptionUtils.getThrowableList(failure)) {
            Throwable cause = throwable.getCause();
            if (cause == null) {
                causes.add(formatMessage(throwable));
            } else if (throwable instanceof JobExecutionException
                    || throwable instanceof JobException) {
                causes.clear();
                causes.add("The job failed");
            } else if (throwable.getMessage() != null && !isRedundantMessage(throwable, cause)) {
                causes.add(formatMessage(throwable));
            }
        }
        return causes;
    }

    /**
     * Returns true if the message of {@code throwable} repeats that of {@code cause}, with at most
     * a prefix added.
     */
    private static boolean isRedundantMessage(Throwable throwable, Throwable cause) {
        String message = StringUtils.defaultString(throwable.getMessage());
        String causeMessage = StringUtils.defaultString(cause.getMessage());
        boolean addsPosition =
                POSITION_PATTERN.matcher(message).find()
                        && !POSITION_PATTERN.matcher(causeMessage).find();
        return message.equals(cause.toString())
                || (!causeMessage.isEmpty() && message.contains(causeMessage) && !addsPosition);
    }

    private static String formatMessage(Throwable throwable) {
        String message = StringUtils.defaultString(throwable.getMessage());
        message = TRAILING_DETAILS_PATTERN.matcher(message).replaceFirst("").strip();
        message = message.replaceAll("\\s*\\R\\s*", " ");
        message = QUOTED_LITERAL.matcher(message).replaceAll("'...'");
        if (message.contains("Encountered")) {
            message =
                    JAVACC_ESCAPES
                            .matcher(message)
                            .replaceAll(
                                    match -> Matcher.quoteReplacement(unescapeText(match.group())));
        }
        // The JDK's messages, such as a bare file or class name, are ambiguous without the
        // exception type.
        boolean needsType =
                message.isEmpty()
                        || (throwable.getCause() == null
                                && throwable.getClass().getName().startsWith("java."));
        return needsType
                ? StringUtils.removeEnd(throwable.getClass().getSimpleName() + ": " + message, ": ")
                : message;
    }

    /** Decodes the Unicode {@code escapes} if all their characters are visible. */
    private static String unescapeText(String escapes) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; escapes.startsWith("\\u", i); i += 6) {
            text.append((char) Integer.parseInt(escapes, i + 2, i + 6, 16));
        }
        return text.length() == 0 || INVISIBLE_CHARACTER.matcher(text).find()
                ? escapes
                : text.toString();
    }

    private static String joinCauses(List<String> causes) {
        int rootIndex = causes.size() - 1;
        StringBuilder text = new StringBuilder();
        for (String context : causes.subList(Math.max(0, causes.size() - MAX_CAUSES), rootIndex)) {
            text.append(StringUtils.stripEnd(context, ".:")).append(": ");
        }
        return text.append(causes.get(rootIndex)).toString();
    }
}
