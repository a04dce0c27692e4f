// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintCallParserTest {
    private static List<Hint> parseHints(String comment) {
        return HintedSql.parse("SELECT /*+ " + comment + " */ 1").getHints();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    '90 min'                             | 90min
                    ' 1 DAY '                            | 1d
                    'pt2h30m'                            | 150min
                    '2 weeks'                            | 14d
                    '1h 30m'                             | 90min
                    '1H30M'                              | 90min
                    '1 day, 2 hours'                     | 26h
                    '1.5h'                               | 90min
                    '30 mins'                            | 30min
                    '1hr'                                | 1h
                    '1m'                                 | 1min
                    '1500 µs'                            | 2ms
                    '0'                                  | never
                    '0 d'                                | never
                    INTERVAL '2' DAY                     | 2d
                    interval '100' days(3)               | 100d
                    INTERVAL '1.5' SECOND                | 1500ms
                    INTERVAL '1 12' DAY TO HOUR          | 36h
                    INTERVAL '1:30:01' HOUR(2) TO SECOND | 5401s
                    """)
    void parsesDurationLiterals(String duration, String expectedRetention) {
        assertThat(parseHints("STATE_TTL(" + duration + ")").get(0).getRetention())
                .hasToString(expectedRetention);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    STATE_TTL('3600')                      | needs a unit
                    STATE_TTL('1h 30')                     | needs a unit
                    STATE_TTL('1M')                        | minute or a month
                    STATE_TTL('2 months')                  | no fixed length
                    STATE_TTL('P1M')                       | no month
                    STATE_TTL('1,5h')                      | needs a unit
                    STATE_TTL('500 micros')                | shorter than a millisecond
                    STATE_TTL('-1h')                       | negative
                    STATE_TTL('PT-1H')                     | negative
                    STATE_TTL('99999999999999999999999 d') | overflows
                    STATE_TTL('99999999999 d')             | overflows
                    STATE_TTL('1 fortnight')               | no unit fortnight
                    STATE_TTL('')                          | empty
                    STATE_TTL(1h)                          | single quotes
                    STATE_TTL(‘1h’)                        | single quotes
                    STATE_TTL(INTERVAL '1' MONTH)          | no fixed length
                    STATE_TTL(INTERVAL -'1' DAY)           | positive INTERVAL
                    STATE_TTL(INTERVAL '1' DAY TO HOUR)    | do not match
                    STATE_TTL()                            | missing
                    STATE_TTL                              | parentheses
                    STATE_TTL('1h'                         | parentheses
                    STATE_TTL('1h', '2h')                  | '2h'
                    STATE_TTL('1h', a = '1h', 'a' = '2h')  | named twice
                    JOIN_STATE_TTL('1h')                   | pairs
                    STATE_TLL('1h')                        | no hint STATE_TLL
                    """)
    void rejectsInvalidHintWithPositionAndCause(String hint, String expectedCause) {
        assertThatThrownBy(() -> parseHints(hint))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining("at line 1, column ")
                .hasMessageContaining(expectedCause);
    }

    @Test
    void parsesOptionsAndInputRetentions() {
        Hint hint =
                parseHints("STATE_TTL(refresh_on_read, '1h', a = '2d', 'b' = '0', 'Event_Time')")
                        .getFirst();

        assertThat(hint.getRetention()).hasToString("1h EVENT_TIME REFRESH_ON_READ");
        assertThat(hint.getInputRetentions()).hasToString("{a=2d, b=never}");
    }

    @Test
    void parsesVendorHintWithoutScopeRetention() {
        Hint hint = parseHints("JOIN_STATE_TTL('a' = '1h')").getFirst();

        assertThat(hint.getRetention()).isNull();
        assertThat(hint.getInputRetentions()).hasToString("{a=1h}");
    }

    @Test
    void rejectsOptionWithoutDuration() {
        assertThatThrownBy(() -> parseHints("STATE_TTL(EVENT_TIME)"))
                .hasMessageEndingWith("STATE_TTL('1h', EVENT_TIME).");
    }

    @Test
    void rejectsInputRetentionOutsideSelect() {
        assertThatThrownBy(() -> HintedSql.parse("t /*+ STATE_TTL('1h', a = '2h') */"))
                .hasMessageContaining("only a SELECT has inputs such as a");
    }

    @Test
    void parsesOutputOfHintFormatter() {
        Retention retention = Retention.parse("90min EVENT_TIME");
        List<String> arguments =
                List.of(
                        HintFormatter.formatArguments(retention),
                        HintFormatter.formatKeyedArgument("o'k", Retention.NEVER));

        Hint hint = parseHints(HintFormatter.formatCall(arguments)).getFirst();

        assertThat(hint.getRetention()).isEqualTo(retention);
        assertThat(hint.getInputRetentions()).isEqualTo(Map.of("o'k", Retention.NEVER));
    }
}
