// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The current code reads the savepoints, compiled plans and reports of each earlier format. */
class StoredFormatsIT {
    @TempDir Path scratchDirectory;

    @TestFactory
    Stream<DynamicTest> readsFormatOne() {
        return createTests("format-1");
    }

    @TestFactory
    Stream<DynamicTest> readsFormatTwo() {
        return createTests("format-2");
    }

    @TestFactory
    Stream<DynamicTest> readsFormatThree() {
        return createTests("format-3");
    }

    @TestFactory
    Stream<DynamicTest> readsFormatFour() {
        return createTests("format-4");
    }

    @TestFactory
    Stream<DynamicTest> readsFormatFive() {
        return createTests("format-5");
    }

    @TestFactory
    Stream<DynamicTest> readsFormatSix() {
        return createTests("format-6");
    }

    private Stream<DynamicTest> createTests(String format) {
        return StoredFixture.findFixtures(Path.of("resources", format)).stream()
                .flatMap(fixture -> fixture.createChecks(scratchDirectory).entrySet().stream())
                .map(check -> dynamicTest(check.getKey(), check.getValue()));
    }
}
