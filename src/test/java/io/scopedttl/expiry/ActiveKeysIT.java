// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import io.scopedttl.support.Scenario;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Verifies that an active key retains all entries that its result depends on, and that its other
 * idle entries expire.
 */
class ActiveKeysIT {
    @TestFactory
    List<DynamicTest> runsScenarios(@TempDir Path savepoints) {
        return Scenario.createTests("busy-keys", savepoints);
    }
}
