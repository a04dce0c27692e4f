// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The base class for tests of the contents of one format's fixtures, on one Flink version. */
abstract class FormatContentsTest {
    final Path directory;

    FormatContentsTest(Path directory) {
        this.directory = directory;
    }

    @Test
    void storesNoAbsolutePath() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            assertThat(paths.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file ->
                            assertThat(file)
                                    .content(ISO_8859_1)
                                    .doesNotContain("file:/", "/tmp/", "file\" : \"/"));
        }
    }

    String readFixture(String relativePath) throws IOException {
        return Files.readString(directory.resolve(relativePath), ISO_8859_1);
    }
}
