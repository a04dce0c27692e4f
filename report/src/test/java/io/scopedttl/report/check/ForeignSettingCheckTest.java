// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForeignSettingCheckTest {

    @Test
    void replacesSetStatementOfOtherVendor() {
        assertThat(checkSetStatement("sql.state-ttl", "2 h", false).getFirst().edits())
                .containsExactly(
                        new Edit(atLine(1), atLine(2), "SET 'table.exec.state.ttl' = '2h'"));
    }

    @ParameterizedTest
    @CsvSource({"2h, true, 2h", "invalid, false, 1d"})
    void offersNoEditIfJobTtlIsSetOrValueIsInvalid(
            String value, boolean isJobTtlSet, String example) {
        Finding finding = checkSetStatement("sql.state-ttl", value, isJobTtlSet).getFirst();
        assertThat(finding.edits()).isEmpty();
        assertThat(finding.getSuggestion())
                .endsWith("/*+ STATE_TTL('" + example + "') */ after a SELECT");
    }

    @Test
    void offersNoEditForInitialOption() {
        Finding finding =
                CheckRunner.checkOption(
                                OptionSetting.createInitialOption(
                                        "state.backend.gemini.ttl.ms", "1500", atLine(0)))
                        .getFirst();
        assertThat(finding.edits()).isEmpty();
        assertThat(finding.getSuggestion()).contains("'1500ms'");
    }

    @ParameterizedTest
    @CsvSource({"table.exec.state.ttl", "index.state.ttl", "lookup.cache.ttl"})
    void ignoresValidSessionOptions(String key) {
        assertThat(checkSetStatement(key, "1h", false)).isEmpty();
    }

    @Test
    void reportsJobTtlKeyAsTableOption() {
        assertThat(
                        CheckRunner.checkOption(
                                OptionSetting.createTableOption(
                                        "table.exec.state.ttl", "60", atLine(1))))
                .singleElement()
                .asString()
                .contains(
                        "error: Flink takes no retention from the table option",
                        "STATE_TTL('1min')");
    }

    private static List<Finding> checkSetStatement(String key, String value, boolean isJobTtlSet) {
        return CheckRunner.checkOption(
                OptionSetting.createSetStatement(key, value, atLine(1), atLine(2), isJobTtlSet));
    }
}
