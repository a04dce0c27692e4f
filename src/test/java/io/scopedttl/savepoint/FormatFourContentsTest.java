// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures of format 4 contain the states of a migration and of large keys. */
@ParameterizedClass
@ValueSource(strings = {"2.3", "1.20"})
class FormatFourContentsTest extends FormatContentsTest {
    FormatFourContentsTest(String flinkVersion) {
        super(Path.of("resources/format-4", flinkVersion));
    }

    @Test
    void storesAddedStatesInCheckpoint() throws IOException {
        assertThat(readFixture(MigrationCheckpointFixture.CHECKPOINT_FILE))
                .contains(
                        "scoped-ttl-migration-steps",
                        "scoped-ttl-migrated-keys",
                        "scoped-ttl-pinned-keys",
                        "scoped-ttl-partition-access");
    }
}
