// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.hint;

import static java.util.stream.Collectors.joining;

import io.scopedttl.runtime.Retention;
import java.util.List;

/** Formats {@code STATE_TTL} hints, in a form that the parser accepts. */
public final class HintFormatter {
    public static final String HINT_NAME = "STATE_TTL";

    private HintFormatter() {}

    /** Returns the SQL comment that holds the hint for {@code retention}. */
    public static String formatComment(Retention retention) {
        return formatComment(List.of(formatArguments(retention)));
    }

    /** Returns the SQL comment that holds a hint with the formatted {@code arguments}. */
    public static String formatComment(List<String> arguments) {
        return "/*+ " + formatCall(arguments) + " */";
    }

    /** Returns the hint for {@code retention}, such as {@code STATE_TTL('1h', EVENT_TIME)}. */
    public static String formatCall(Retention retention) {
        return formatCall(List.of(formatArguments(retention)));
    }

    /** Returns the hint with the formatted {@code arguments}, without comment delimiters. */
    public static String formatCall(List<String> arguments) {
        return HINT_NAME + "(" + String.join(", ", arguments) + ")";
    }

    /** Returns the duration and options of {@code retention}, such as {@code '1h', EVENT_TIME}. */
    public static String formatArguments(Retention retention) {
        return quoteLiteral(retention.formatDuration())
                + retention.getOptions().stream().map(option -> ", " + option).collect(joining());
    }

    /**
     * Returns the argument for the input {@code alias}, such as {@code 'o' = '1h'}. The keyed form
     * has no options, so those of {@code retention} are omitted.
     */
    public static String formatKeyedArgument(String alias, Retention retention) {
        return quoteLiteral(alias) + " = " + quoteLiteral(retention.formatDuration());
    }

    private static String quoteLiteral(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
