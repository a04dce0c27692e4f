// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.golden;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A SQL file of test cases. Each begins with {@code -- case: NAME} and ends with its expected
 * output, in lines that begin with {@code -->}.
 */
record GoldenFile(Path path, String preamble, List<GoldenCase> cases) {
    private static final String CASE_PREFIX = "-- case: ";
    private static final String EXPECTED_PREFIX = "-->";

    record GoldenCase(String name, int line, String sql, String expected) {
        GoldenCase withExpected(String actual) {
            return new GoldenCase(name, line, sql, actual);
        }
    }

    static GoldenFile readFile(Path path) throws IOException {
        String[] blocks = Files.readString(path).split("(?m)^" + CASE_PREFIX, -1);
        List<GoldenCase> cases = new ArrayList<>();
        int line = 1 + (int) blocks[0].lines().count();
        for (int i = 1; i < blocks.length; i++) {
            List<String> lines = blocks[i].lines().toList();
            StringBuilder sql = new StringBuilder();
            StringBuilder expected = new StringBuilder();
            for (String text : lines.subList(1, lines.size())) {
                if (text.startsWith(EXPECTED_PREFIX)) {
                    expected.append(
                            text.substring(Math.min(text.length(), EXPECTED_PREFIX.length() + 1)));
                    expected.append('\n');
                } else {
                    sql.append(text).append('\n');
                }
            }
            cases.add(
                    new GoldenCase(
                            lines.get(0),
                            line,
                            sql.toString().strip(),
                            expected.toString().strip()));
            line += lines.size();
        }
        return new GoldenFile(path, blocks[0], cases);
    }

    void writeCases(List<GoldenCase> updated) throws IOException {
        Files.writeString(
                path,
                preamble
                        + updated.stream()
                                .map(GoldenFile::formatCase)
                                .collect(Collectors.joining("\n")));
    }

    private static String formatCase(GoldenCase c) {
        String expected =
                c.expected()
                        .lines()
                        .map(line -> (EXPECTED_PREFIX + " " + line).stripTrailing() + "\n")
                        .collect(Collectors.joining());
        return CASE_PREFIX + c.name() + "\n" + c.sql() + "\n" + expected;
    }
}
