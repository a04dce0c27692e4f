// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures of format 3 contain everything that this format adds to format 2. */
@ParameterizedClass
@ValueSource(strings = {"2.3", "1.20"})
class FormatThreeContentsTest extends FormatContentsTest {
    FormatThreeContentsTest(String flinkVersion) {
        super(Path.of("resources/format-3", flinkVersion));
    }

    @ParameterizedTest
    @CsvSource({
        "join-tombstones, scoped-ttl-join-tombstones-0",
        "join-tombstones, scoped-ttl-join-arrivals-1",
        "matched-copies, scoped-ttl-join-matched-copies-0",
        "temporal-join, scoped-ttl-last-access",
        "open-period, scoped-ttl-open-periods",
        "split-distinct, scoped-ttl-groups",
        "split-distinct, scoped-ttl-buckets",
        "over-distinct, scoped-ttl-distinctAcc_0"
    })
    void storesAddedStateInSavepoints(String scenario, String stateName) throws IOException {
        for (String fileName : List.of("sql.savepoint", "plan.savepoint")) {
            assertThat(readFixture(scenario + "/" + fileName))
                    .contains(stateName, "#aligned", "#key-groups");
        }
    }

    @Test
    void storesPaddedResultsIfFlinkHasMultiJoin() throws IOException {
        assertThat(readFixture("multi-join/sql.savepoint").contains("join-padded-results"))
                .isEqualTo(directory.endsWith("2.3"));
    }

    @Test
    void storesAddedStatesInUnalignedCheckpoint() throws IOException {
        assertThat(readFixture(UnalignedCheckpointFixture.CHECKPOINT_FILE))
                .contains(
                        "scoped-ttl-refreshes-in-flight",
                        "UnalignedCheckpointNeedsScopedTtl",
                        "scoped-ttl-watermarks");
    }

    @Test
    void storesAddedKeysInPlan() throws IOException {
        assertThat(readFixture("closed-period/plan.json"))
                .contains(
                        "\"scoped-ttl.retracting-inputs\":\"0\"",
                        "\"scoped-ttl.period-column\":\"0\"",
                        "\"scoped-ttl.late-time-input\":\"0\"",
                        "\"scoped-ttl.late-time-column\":\"3\"");
    }

    @Test
    void storesAddedConstantsInReport() throws IOException {
        assertThat(JsonValues.flattenJson(readFixture(ReportFixture.REPORT_FILE)).values())
                .contains("MATCHING_JOIN", "LAGGING_JOIN", "ORDERED_BY_ROW_TIME");
    }
}
