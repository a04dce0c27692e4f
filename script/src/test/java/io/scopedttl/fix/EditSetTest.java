// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.check.UnboundedStateCheck;
import io.scopedttl.runtime.Retention;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditSetTest {
    @TempDir Path directory;

    private static final Retention ONE_HOUR = Retention.parse("1h");
    private final Finding finding =
            new Finding(new UnboundedStateCheck(), SourcePosition.UNKNOWN, "message");

    @Test
    void mapsEditToItsFindingsAndRetentions() {
        SingleLineScript script = new SingleLineScript(directory, "SELECT k FROM t");
        EditSet edits = new EditSet(List.of(script.script));
        edits.getOrCreateChange(script.findSite("SELECT", null), finding)
                .mergeRetention(null, ONE_HOUR, false);
        EditOrigin origin = edits.computeEdits().values().iterator().next();
        assertThat(origin.findings).containsExactly(finding);
        assertThat(origin.writtenRetentions).containsExactly(ONE_HOUR);
    }

    @ParameterizedTest
    @CsvSource({"2h, false, '1h'", "2h, true, '2h'", "1min, true, '1h'"})
    void extendsRetentionOnlyIfRequired(String requested, boolean isRequired, String expected) {
        SingleLineScript script = new SingleLineScript(directory, "SELECT k FROM t");
        HintSite site = script.findSite("SELECT", null);
        EditSet edits = new EditSet(List.of(script.script));
        edits.getOrCreateChange(site, null).mergeRetention(null, ONE_HOUR, false);
        edits.getOrCreateChange(site, null)
                .mergeRetention(null, Retention.parse(requested), isRequired);
        assertThat(script.applyEdits(edits.computeEdits().keySet()))
                .isEqualTo("SELECT /*+ STATE_TTL('" + expected + "') */ k FROM t");
    }

    @Test
    void isolatesCopyFromOriginal() {
        SingleLineScript script = new SingleLineScript(directory, "SELECT k FROM t");
        HintSite site = script.findSite("SELECT", null);
        EditSet original = new EditSet(List.of(script.script));
        original.getOrCreateChange(site, null);
        EditSet copy = original.copy();
        copy.getOrCreateChange(site, finding).mergeRetention(null, ONE_HOUR, false);
        assertThat(copy.hasScopeChangeAt(site.getAnchor())).isTrue();
        assertThat(original.hasScopeChangeAt(site.getAnchor())).isFalse();
        assertThat(original.computeEdits()).isEmpty();
    }

    @Test
    void prefersRewriteToRemovalOfSameHint() {
        SingleLineScript script =
                new SingleLineScript(directory, "SELECT /*+ STATE_TTL('5min') */ k FROM t");
        EditSet edits = new EditSet(List.of(script.script));
        edits.getOrCreateChange(script.findSite("STATE_TTL", "STATE_TTL"), null).removesScope =
                true;
        edits.getOrCreateChange(script.findSite("SELECT", "STATE_TTL"), null)
                .mergeRetention(null, ONE_HOUR, false);
        assertThat(edits.computeEdits().keySet())
                .extracting(Edit::getText)
                .containsExactly("STATE_TTL('1h')");
    }

    @Test
    void insertsStatementOnceBeforeLeadingComments() {
        SingleLineScript script = new SingleLineScript(directory, "/* note */ SELECT k FROM t");
        EditSet edits = new EditSet(List.of(script.script));
        edits.insertStatementBefore(script.findPosition("SELECT"), "RESET;", finding);
        edits.insertStatementBefore(script.findPosition("FROM"), "RESET;", finding);
        edits.insertStatementBefore(SourcePosition.UNKNOWN, "SET;", finding);
        assertThat(script.applyEdits(edits.computeEdits().keySet()))
                .isEqualTo("RESET;\n/* note */ SELECT k FROM t");
    }
}
