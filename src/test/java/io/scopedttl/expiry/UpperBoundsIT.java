// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import io.scopedttl.support.Scenario;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Verifies that neither another retention nor another key's timestamp extends a retention. */
class UpperBoundsIT {
    @TestFactory
    List<DynamicTest> runsScenarios(@TempDir Path savepoints) {
        return Scenario.createTests("upper-bounds", savepoints);
    }
}
