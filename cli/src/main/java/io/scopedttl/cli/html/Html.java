// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Fragment;
import java.util.Arrays;
import org.apache.commons.text.StringEscapeUtils;

/**
 * HTML formatting helpers. All values are inserted through this class, so that user text is
 * escaped.
 */
final class Html {
    private static final int COLOR_COUNT = 8;

    private Html() {}

    /** Replaces each {@code %s} in {@code markup} with the corresponding HTML-escaped value. */
    @SuppressWarnings("AnnotateFormatMethod")
    static String formatEscaped(String markup, Object... values) {
        return String.format(
                markup.replace('\'', '"'),
                Arrays.stream(values)
                        .map(value -> StringEscapeUtils.escapeHtml4(value.toString()))
                        .toArray());
    }

    static String formatCount(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    static String getColorClass(Fragment fragment) {
        return fragment.isScope() ? "f" + fragment.getId() % COLOR_COUNT : "job";
    }

    /**
     * Returns the identifier that the page's JavaScript uses for the SQL line at {@code position}.
     */
    static String getLineId(SourcePosition position) {
        return position.getFile() + ":" + position.getLine();
    }
}
