// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.golden;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.scopedttl.golden.GoldenFile.GoldenCase;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Plans the golden cases on each Flink version, through its planner loader. Plans differ between
 * versions, so only retentions and rejection messages are compared.
 */
@Tag(TestTier.FULL)
class GoldenFlinkVersionsIT {
    private static final Path GOLDEN_DIRECTORY = Path.of("../test/golden");

    @TestFactory
    List<DynamicNode> matchesGoldenOutcomesOnEachFlinkVersion() throws IOException {
        List<DynamicNode> containers = new ArrayList<>();
        for (String flinkVersion : SupportedFlinkVersions.SUPPORTED) {
            containers.add(dynamicContainer(flinkVersion, createCaseTests(flinkVersion)));
        }
        return containers;
    }

    private static List<DynamicNode> createCaseTests(String flinkVersion) throws IOException {
        try (Testbed testbed = new Testbed();
                Stream<Path> files = Files.list(GOLDEN_DIRECTORY)) {
            List<Path> copies = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                copies.add(
                        testbed.writeFile(file.getFileName().toString(), Files.readString(file)));
            }
            new Distribution(testbed, flinkVersion)
                    .withPluginInLib()
                    .startJava(
                            List.of(
                                    Jars.getCodeSource(GoldenOutcomes.class),
                                    Jars.getCodeSource(GoldenFile.class)),
                            GoldenOutcomes.class.getName(),
                            copies.stream().map(Path::toString).toList())
                    .awaitSuccess();
            List<DynamicNode> tests = new ArrayList<>();
            for (Path copy : copies) {
                List<GoldenCase> expected =
                        GoldenFile.readFile(GOLDEN_DIRECTORY.resolve(copy.getFileName())).cases();
                List<GoldenCase> actual = GoldenFile.readFile(copy).cases();
                for (int i = 0; i < expected.size(); i++) {
                    GoldenCase golden = expected.get(i);
                    String outcome = actual.get(i).expected();
                    tests.add(
                            dynamicTest(
                                    golden.name(),
                                    () -> assertOutcome(flinkVersion, golden, outcome)));
                }
            }
            assertThat(tests).isNotEmpty();
            return tests;
        }
    }

    private static void assertOutcome(String flinkVersion, GoldenCase golden, String outcome) {
        String description = golden.name() + " on Flink " + flinkVersion;
        assumeFalse(
                outcome.equals(GoldenOutcomes.UNSUPPORTED_ON_VERSION)
                        && !flinkVersion.equals(SupportedFlinkVersions.NEWEST),
                description);
        assertThat(GoldenOutcomes.normalizeOutcome(outcome))
                .as("%s:%n%s%n", description, outcome)
                .isEqualTo(GoldenOutcomes.normalizeOutcome(golden.expected()));
    }
}
