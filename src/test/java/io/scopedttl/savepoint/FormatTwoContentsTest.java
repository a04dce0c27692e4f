// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures of format 2 contain everything that this format adds to format 1. */
@ParameterizedClass
@ValueSource(strings = {"2.3", "1.20"})
class FormatTwoContentsTest extends FormatContentsTest {
    FormatTwoContentsTest(String flinkVersion) {
        super(Path.of("resources/format-2", flinkVersion));
    }

    @Test
    void storesAddedStatesInSavepoints() throws IOException {
        for (String fileName : List.of("sql.savepoint", "plan.savepoint")) {
            assertThat(readFixture("tied-rows/" + fileName))
                    .contains("scoped-ttl-stamps", "scoped-ttl-tied-rows");
            assertThat(readFixture("event-time/" + fileName))
                    .contains("scoped-ttl-stamps", "scoped-ttl-event-time");
        }
        for (String scenario : List.of("extended-retention", "reduced-retention")) {
            assertThat(readFixture(scenario + "/sql.savepoint"))
                    .contains("scoped-ttl-stamps", "#checkpoint", "#now", "#latest", "#retention");
        }
    }

    @Test
    void storesEveryKeyInPlans() throws IOException {
        assertThat(readFixture("event-time/plan.json"))
                .contains(
                        "\"scoped-ttl.output\":\"APPENDING\"",
                        "\"scoped-ttl.output\":\"UPDATING\"",
                        "\"scoped-ttl.options\":\"EVENT_TIME;REFRESH_ON_READ\"",
                        "\"scoped-ttl.source\":\"the hint at line 1");
        assertThat(readFixture("unique-order/plan.json")).contains("\"scoped-ttl.ties\":\"false\"");
    }

    @Test
    void storesOptionalPropertiesInReport() throws IOException {
        assertThat(JsonValues.flattenJson(readFixture(ReportFixture.REPORT_FILE)).keySet())
                .map(pointer -> pointer.replaceAll("/\\d+", ""))
                .contains(
                        "/jobs/release",
                        "/jobs/backend",
                        "/jobs/waivers/codes",
                        "/jobs/operators/place/view",
                        "/jobs/operators/sites/hint/line",
                        "/jobs/operators/states/from/alias",
                        "/jobs/operators/states/lengthenedFor",
                        "/jobs/operators/identity/meaning",
                        "/jobs/operators/identity/followers",
                        "/jobs/operators/identity/writers",
                        "/jobs/operators/identity/storage/states/accState",
                        "/findings/edits/text",
                        "/standIns/connector");
    }

    @Test
    void storesBothHintFormsInView() throws IOException {
        assertThat(readFixture(ReportFixture.STORED_VIEW_FILE))
                .contains("STATE_TTL('2h', REFRESH_ON_READ)", "`STATE_TTL`('s' = '30d')");
    }
}
