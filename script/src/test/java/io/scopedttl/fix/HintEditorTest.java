// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HintEditorTest {
    @TempDir Path directory;

    private static final Retention ONE_HOUR = Retention.parse("1h");

    @Test
    void insertsHintAfterSelect() {
        SingleLineScript script = new SingleLineScript(directory, "SELECT k FROM t");
        SiteChange change = new SiteChange(script.findSite("SELECT", null));
        change.mergeRetention("o'clock", Retention.NEVER, false);
        change.mergeRetention(null, Retention.parse("1h EVENT_TIME"), false);
        assertThat(applyChange(script, change))
                .isEqualTo("SELECT /*+ STATE_TTL('1h', EVENT_TIME, 'o''clock' = '0') */ k FROM t");
    }

    @Test
    void insertsHintAfterQualifiedName() {
        assertThat(setOneHour("INSERT INTO db.sink SELECT k FROM t", "db.sink", null))
                .isEqualTo("INSERT INTO db.sink /*+ STATE_TTL('1h') */ SELECT k FROM t");
    }

    @Test
    void createsNoEditForUnknownPosition() {
        assertThat(setOneHour("INSERT INTO sink SELECT k FROM t", "INSERT", null))
                .isEqualTo("INSERT INTO sink SELECT k FROM t");
    }

    @Test
    void replacesScopeRetentionAndKeepsKeyedArguments() {
        assertThat(
                        setOneHour(
                                "SELECT /*+ STATE_TTL('5min', 'a'='2 d') */ k FROM t",
                                "SELECT",
                                "STATE_TTL"))
                .isEqualTo("SELECT /*+ STATE_TTL('1h', 'a'='2 d') */ k FROM t");
    }

    @Test
    void addsScopeRetentionBeforeKeyedArguments() {
        assertThat(setOneHour("SELECT /*+ STATE_TTL('a'='2d') */ k FROM t", "SELECT", null))
                .isEqualTo("SELECT /*+ STATE_TTL('1h', 'a'='2d') */ k FROM t");
    }

    @Test
    void replacesAndRemovesKeyedArguments() {
        SingleLineScript script =
                new SingleLineScript(
                        directory,
                        "SELECT /*+ STATE_TTL('a'='1d', 'b'='60000', 'c'='2d') */ k FROM t");
        SiteChange change = new SiteChange(script.findSite("SELECT", null));
        change.mergeRetention("a", ONE_HOUR, false);
        change.removedInputDurations.add(Duration.ofMinutes(1));
        assertThat(applyChange(script, change))
                .isEqualTo("SELECT /*+ STATE_TTL('a' = '1h', 'c'='2d') */ k FROM t");
    }

    @Test
    void removesCommentOnlyIfItHasNoOtherHint() {
        assertThat(removeScope("SELECT /*+ STATE_TTL('1h') */ k")).isEqualTo("SELECT  k");
        assertThat(removeScope("SELECT /*+ STATE_TTL('1h'), BROADCAST(t) */ k"))
                .isEqualTo("SELECT /*+ BROADCAST(t) */ k");
        assertThat(removeScope("SELECT /*+ BROADCAST(t), STATE_TTL('1h') */ k"))
                .isEqualTo("SELECT /*+ BROADCAST(t) */ k");
    }

    private String removeScope(String sql) {
        SingleLineScript script = new SingleLineScript(directory, sql);
        SiteChange change = new SiteChange(script.findSite("STATE_TTL", "STATE_TTL"));
        change.removesScope = true;
        return applyChange(script, change);
    }

    private String setOneHour(String sql, String anchorText, String hintText) {
        SingleLineScript script = new SingleLineScript(directory, sql);
        SiteChange change = new SiteChange(script.findSite(anchorText, hintText));
        change.mergeRetention(null, ONE_HOUR, false);
        return applyChange(script, change);
    }

    private static String applyChange(SingleLineScript script, SiteChange change) {
        return script.applyEdits(
                HintEditor.createEdits(change, script.script.getStatements().getFirst()));
    }
}
