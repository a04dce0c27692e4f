// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.golden;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.golden.GoldenFile.GoldenCase;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Checks every case in the directory golden/; {@code -Dgolden.update} rewrites the expected output.
 */
class GoldenPlanTest {
    @TestFactory
    List<DynamicNode> matchesGoldenFiles() throws IOException {
        List<DynamicNode> containers = new ArrayList<>();
        try (Stream<Path> paths = Files.list(Path.of("golden"))) {
            for (Path path : paths.sorted().toList()) {
                if (Boolean.getBoolean("golden.update")) {
                    GoldenFile previousFile = GoldenFile.readFile(path);
                    previousFile.writeCases(
                            previousFile.cases().stream()
                                    .map(c -> c.withExpected(getActualOutput(c)))
                                    .toList());
                }
                GoldenFile file = GoldenFile.readFile(path);
                assertThat(file.cases()).as("the cases of %s", path).isNotEmpty();
                containers.add(
                        DynamicContainer.dynamicContainer(
                                path.toString(),
                                file.cases().stream()
                                        .map(c ->
                                                DynamicTest.dynamicTest(
                                                        c.name(), () -> checkCase(path, c)))));
            }
        }
        return containers;
    }

    private static void checkCase(Path path, GoldenCase c) {
        String location = path + ":" + c.line() + " " + c.name();
        String actual = getActualOutput(c);
        assertThat(actual).as(location).isEqualTo(c.expected());

        // These properties are part of the case name, so that regenerating the file cannot accept a
        // change in them.
        assertThat(actual.startsWith("Refused"))
                .as(location)
                .isEqualTo(c.name().endsWith("(refused)"));
        if (!actual.startsWith("Refused")) {
            String baselinePlan =
                    SqlScripts.explainScript(
                                    TableEnvironments.createBaseline(),
                                    SqlScripts.removeHints(c.sql()))
                            .getPlan();
            if (c.name().endsWith("(reshapes)")) {
                assertThat(actual).as(location).doesNotEndWith(baselinePlan);
            } else if (!c.name().endsWith("(names inputs)")) {
                assertThat(actual)
                        .as("plan of %s equals the baseline plan", location)
                        .endsWith(baselinePlan);
            }
        }
    }

    private static String getActualOutput(GoldenCase c) {
        try {
            ExplainOutput explanation =
                    SqlScripts.explainScript(TableEnvironments.createWithPlugin(), c.sql());
            return (explanation.getFragments() + "\n\n" + explanation.getPlan()).strip();
        } catch (ValidationException | SqlParserException e) {
            return "Refused: " + e.getMessage().lines().findFirst().orElse("");
        }
    }
}
