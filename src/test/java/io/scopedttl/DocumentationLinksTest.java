// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Verifies that each relative link in the documentation leads to a file and a heading. */
class DocumentationLinksTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    static Stream<Path> listPages() {
        return Stream.of(ROOT, ROOT.resolve("docs"))
                .flatMap(directory -> Stream.of(directory.toFile().listFiles()))
                .map(File::toPath)
                .filter(file -> file.toString().endsWith(".md"));
    }

    @ParameterizedTest
    @MethodSource("listPages")
    void resolvesEachLink(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));

            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(readAnchors(target)).as(link.group()).contains(link.group(2));
            }
        }
    }

    private static List<String> readAnchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line ->
                        line.replaceAll("^#+ |[^\\w -]", "")
                                .replace(' ', '-')
                                .toLowerCase(Locale.ROOT))
                .toList();
    }
}
