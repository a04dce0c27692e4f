// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static io.scopedttl.script.TemporaryScripts.createScript;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Check;
import io.scopedttl.report.Suppression;
import io.scopedttl.report.check.UnboundedStateCheck;
import io.scopedttl.script.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuppressionRegistryTest {
    private static final Check CHECK = new UnboundedStateCheck();

    @TempDir Path directory;

    @Test
    void suppressesJobWideOnlyForOwnStatement() {
        List<Statement> statements =
                createScript(directory, "SELECT 1;\nSELECT 2;").getStatements();
        Statement first = statements.getFirst();
        Statement second = statements.getLast();
        SuppressionRegistry registry = new SuppressionRegistry();
        registry.recordChecks(first, Set.of(CHECK));
        registry.recordChecks(second, Set.of());

        assertThat(
                        registry.getSuppressions(first)
                                .getFirst()
                                .matchesFinding(CHECK, second.getStartPosition()))
                .isTrue();
        assertThat(registry.getSuppressions(second)).hasSize(1);
        Suppression limited = registry.getSuppressions(second).getFirst();
        assertThat(limited.matchesFinding(CHECK, first.getStartPosition())).isTrue();
        assertThat(limited.matchesFinding(CHECK, second.getStartPosition())).isFalse();
    }
}
