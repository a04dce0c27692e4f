// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.patch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.fix.FileChange;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applies the patches with the real {@code git} and {@code patch}. */
class PatchFormatterIT {
    private static final List<String> STATEMENTS =
            List.of(
                    "",
                    "-- 天",
                    "SELECT k FROM t;",
                    "SELECT k\n  FROM t\n  WHERE k = 'a';",
                    "SELECT k\n  FROM t /*+ OPTIONS('topic' = 'hunter2') */;",
                    "CREATE TABLE t (k INT) WITH ('topic' = 'hunter2');",
                    "CREATE TABLE t (k INT) WITH (\n  'topic' =\n    'hunter2'\n);",
                    "CREATE TABLE t (k INT) TBLPROPERTIES ('password' = 'hunter2');",
                    "-- 'url' = 'hunter2'",
                    "SET s3.secret-key=hunter2;",
                    "ADD JAR 'https://user:hunter2@example.com/a.jar';");

    @TempDir Path directory;

    private final List<String> notes = new ArrayList<>();

    /** Writes {@code sql}, and returns the change that edits each line that starts with SELECT. */
    private List<FileChange> createChanges(String name, String sql, Random random)
            throws IOException {
        Path file = Files.writeString(directory.resolve(name), sql);
        List<String> lines = sql.replace("\uFEFF", "").lines().toList();
        List<Edit> edits = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).startsWith("SELECT")) {
                boolean addsLine = random.nextInt(3) == 0;
                SourcePosition position =
                        new SourcePosition(file.toString(), i + 1, addsLine ? 1 : 7, null);
                edits.add(new Edit(position, position, addsLine ? "SET 'a' = 'b';\n" : " ALL"));
            }
        }
        ScriptBuffers buffers = new ScriptBuffers();
        buffers.applyEdits(edits);
        return buffers.getChanges();
    }

    private String formatPatch(List<FileChange> changes) throws IOException {
        notes.clear();
        return PatchFormatter.formatPatch(changes, directory.toRealPath(), notes::add);
    }

    private void applyPatch(String patch, List<FileChange> changes, String command)
            throws Exception {
        for (FileChange change : changes) {
            Files.writeString(change.getRealPath(), change.getOriginalContent());
        }
        Process process =
                new ProcessBuilder(command.split(" "))
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .start();
        try (OutputStream input = process.getOutputStream()) {
            input.write(patch.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s%n%s%n%s", command, output, patch).isZero();
        for (FileChange change : changes) {
            assertThat(Files.readString(change.getRealPath()))
                    .as("%s%n%s", command, patch)
                    .isEqualTo(change.getEditedContent());
        }
    }

    private void verifyPatch(List<FileChange> changes) throws Exception {
        String patch = formatPatch(changes);
        assertThat(patch).doesNotContain("hunter2");
        applyPatch(patch, changes, "patch -p1 --fuzz=0 --force");
        applyPatch(patch, changes, notes.isEmpty() ? "git apply" : "git apply --unidiff-zero");
    }

    @Test
    void createsApplicablePatchesWithoutOptions() throws Exception {
        Random random = new Random(1);
        int withContextCount = 0;
        for (int i = 0; i < 100; i++) {
            StringBuilder sql = new StringBuilder(random.nextBoolean() ? "\uFEFF" : "");
            random.ints(random.nextInt(1, 12), 0, STATEMENTS.size())
                    .forEach(index -> sql.append(STATEMENTS.get(index)).append('\n'));
            sql.append(random.nextBoolean() ? "SELECT 1" : "SELECT 1;\n\n");
            String content = sql.toString().replace("\n", random.nextBoolean() ? "\n" : "\r\n");
            verifyPatch(createChanges("job.sql", content, random));
            withContextCount += notes.isEmpty() ? 1 : 0;
        }
        assertThat(withContextCount).isBetween(30, 99);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-- 'password' =\n--   'hunter2'",
                "-- 'url'\n--   = 'hunter2'",
                "-- SET s3.access-key=hunter2;",
                "-- 'properties.sasl.jaas.config' = hunter2",
                "-- credentials: hunter2"
            })
    void omitsOptionInComment(String comment) throws Exception {
        verifyPatch(createChanges("job.sql", comment + "\nSELECT 1;\n", new Random(2)));
    }

    @Test
    void showsTableTtlSettingWhoseNameResemblesCredential() throws Exception {
        String setting = "SET 'scoped-ttl.table-ttl.authors' = '0';";

        assertThat(formatPatch(createChanges("job.sql", "SELECT 1; " + setting, new Random(2))))
                .contains(setting);
    }

    @Test
    void quotesFileNames() throws Exception {
        List<FileChange> changes = new ArrayList<>();
        for (String name : List.of("a b.sql", "a\"b\\.sql", "a\tb.sql")) {
            changes.addAll(createChanges(name, "SELECT 1;\n", new Random(1)));
        }
        verifyPatch(changes);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k FROM t /*+ OPTIONS('topic' = 'hunter2') */;",
                "SELECT 1;\rCREATE TABLE t (k INT) WITH ('topic' = 'hunter2');",
                "SELECT 1; -- password: hunter2"
            })
    void rejectsEditedLineWithOption(String sql) {
        assertThatThrownBy(() -> formatPatch(createChanges("job.sql", "\n" + sql, new Random(2))))
                .hasMessageContainingAll("job.sql:2: ", "Use --fix")
                .hasMessageNotContaining("hunter2");
    }
}
