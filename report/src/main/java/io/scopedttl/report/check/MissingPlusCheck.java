// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Reports a comment that contains a hint but does not start with a plus sign. The lexer detects
 * those.
 */
@AutoService(Check.class)
public final class MissingPlusCheck extends Check {
    /**
     * Splits a comment into the hint and the trailing text, which is not allowed in a hint comment.
     */
    private static final Pattern HINT_WITH_TRAILING_TEXT =
            Pattern.compile("(?s)^((?:'[^']*'|[^')])*+\\))\\s*+(?!,|\\**+/)(.+)");

    public MissingPlusCheck() {
        super("missing-plus", Severity.ERROR, 6);
    }

    public Finding createFinding(SourcePosition commentStart) {
        return new Finding(this, commentStart, "This is a comment, so it sets no retention")
                .withSuggestion("Begin it with /*+ and no space in between");
    }

    /**
     * Creates the finding with the edit that converts {@code commentText}, from {@code start} to
     * {@code end}, to a hint.
     */
    public Finding createFindingWithEdit(
            SourcePosition start, SourcePosition end, String commentText) {
        String hint = commentText.replaceFirst("^/\\*[\\s*+]*", "/*+ ");
        Edit edit =
                new Edit(
                        start,
                        end,
                        HINT_WITH_TRAILING_TEXT.matcher(hint).replaceFirst("$1 */ /* $2"));
        Finding finding = createFinding(start);
        return finding.withFix(List.of(edit), finding.getSuggestion());
    }
}
