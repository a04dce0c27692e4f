// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import io.scopedttl.support.Scenario;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Verifies that within a scope, the state of an updating operator does not expire before that of
 * its downstream join.
 */
class JoinInputsIT {
    @TestFactory
    List<DynamicTest> runsScenarios(@TempDir Path savepoints) {
        return Scenario.createTests("join-inputs", savepoints);
    }
}
