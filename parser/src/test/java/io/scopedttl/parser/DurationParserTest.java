// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationParserTest {
    @ParameterizedTest
    @CsvSource({
        "0, PT0S",
        "1w 1hr, PT169H",
        ".5 s, PT0.5S",
        "1us, PT0.000001S",
        "0.1 ns, PT0.000000001S",
        "P1DT1S, PT24H1S"
    })
    void parsesDurationWithNanosecondPrecision(String text, Duration expected) {
        assertThat(DurationParser.parse(text)).isEqualTo(expected);
    }

    @Test
    void limitsTextToHundredCharacters() {
        assertThat(DurationParser.parse("0".repeat(98) + "1h")).hasHours(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DurationParser.parse("0".repeat(99) + "1h"))
                .withMessageContaining("101 characters; the maximum is 100");
    }

    @ParameterizedTest
    @CsvSource({
        "2, DAY, P2D",
        "1 02:03:04.5, DAY TO SECOND, PT26H3M4.5S",
        "1:30, minutes to seconds, PT90S"
    })
    void parsesInterval(String text, String qualifier, Duration expected) {
        assertThat(DurationParser.parseInterval(text, List.of(qualifier.split(" "))))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "1 2, DAY, one positive number",
        "1-2, YEAR TO MONTH, day-time interval",
        "1 2, HOUR TO DAY, do not match",
        "1 2 3, DAY TO HOUR, do not match",
        "1 -2, DAY TO HOUR, positive numbers"
    })
    void rejectsInvalidInterval(String text, String qualifier, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DurationParser.parseInterval(text, List.of(qualifier.split(" "))))
                .withMessageContaining(expectedMessage);
    }
}
