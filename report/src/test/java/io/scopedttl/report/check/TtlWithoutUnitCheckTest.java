// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TtlWithoutUnitCheckTest {

    @ParameterizedTest
    @CsvSource({"90, 90s", "3600000, 1h"})
    void replacesNumberWithInferredDuration(String value, String expected) {
        assertThat(checkValue(value).orElseThrow().edits())
                .containsExactly(
                        new Edit(
                                atLine(1),
                                atLine(2),
                                "SET 'table.exec.state.ttl' = '" + expected + "'"));
    }

    @ParameterizedTest
    @CsvSource({"0", "1h", "99999999999999999999"})
    void ignoresZeroUnitsAndOverflow(String value) {
        assertThat(checkValue(value)).isEmpty();
    }

    private static Optional<Finding> checkValue(String value) {
        return new TtlWithoutUnitCheck()
                .checkOption(
                        OptionSetting.createSetStatement(
                                "table.exec.state.ttl", value, atLine(1), atLine(2), true));
    }
}
