// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import io.scopedttl.support.Scenario;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Verifies that an outlier timestamp neither expires state nor prevents its expiry. */
class OutlierTimestampsIT {
    @TestFactory
    List<DynamicTest> runsScenarios(@TempDir Path savepoints) {
        return Scenario.createTests("bad-timestamps", savepoints);
    }
}
