// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

import static io.scopedttl.runtime.Retention.Option.EVENT_TIME;
import static io.scopedttl.runtime.Retention.Option.REFRESH_ON_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    private static final Retention HOUR = Retention.ofMillis(3_600_000);

    private static final Retention EVENT_TIME_HOUR = HOUR.withOptions(Set.of(EVENT_TIME));

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-1, 0",
        "1, 1ms",
        "1500, 1500ms",
        "61000, 61s",
        "5400000, 90min",
        "129600000, 36h",
        "172800000, 2d"
    })
    void formatsDurationInLargestWholeUnit(long millis, String expected) {
        assertThat(Retention.ofMillis(millis).formatDuration()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1000000, 1", "1000001, 2", "2000000, 2"})
    void roundsUpToMilliseconds(long nanos, long expectedMillis) {
        assertThat(Retention.of(Duration.ofNanos(nanos)).getTtl()).hasMillis(expectedMillis);
    }

    @ParameterizedTest
    @CsvSource({"PT-0.001S, negative", "PT0.000999999S, shorter than a millisecond"})
    void rejectsDurationBelowOneMillisecond(Duration ttl, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Retention.of(ttl))
                .withMessageContaining(expectedMessage);
    }

    @Test
    void rejectsDurationThatOverflowsClock() {
        Duration maximum = Duration.ofMillis(Long.MAX_VALUE / 4);

        assertThat(Retention.of(maximum).getTtl()).isEqualTo(maximum);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Retention.of(maximum.plusMillis(1)))
                .withMessageContaining("overflows");
    }

    @ParameterizedTest
    @ValueSource(strings = {"never", "90min", "never EVENT_TIME", "1d EVENT_TIME REFRESH_ON_READ"})
    void parsesOwnStringForm(String text) {
        assertThat(Retention.parse(text)).hasToString(text);
    }

    @Test
    void addsOptionsToCopy() {
        assertThat(EVENT_TIME_HOUR.withOptions(Set.of(REFRESH_ON_READ)).getOptions())
                .containsExactly(EVENT_TIME, REFRESH_ON_READ);
        assertThat(EVENT_TIME_HOUR.getOptions()).containsExactly(EVENT_TIME);
    }

    @Test
    void appliesOptionsOnlyToExpiringRetention() {
        assertThat(EVENT_TIME_HOUR.hasOption(EVENT_TIME)).isTrue();
        assertThat(EVENT_TIME_HOUR.hasOption(REFRESH_ON_READ)).isFalse();
        assertThat(Retention.parse("never EVENT_TIME").hasOption(EVENT_TIME)).isFalse();
        assertThat(HOUR.withOptionsIfExpiring(Set.of(EVENT_TIME))).isEqualTo(EVENT_TIME_HOUR);
        assertThat(Retention.NEVER.withOptionsIfExpiring(Set.of(EVENT_TIME)).getOptions())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "1h, 2h EVENT_TIME, true",
        "1h EVENT_TIME, 2h, true",
        "1h, 2h REFRESH_ON_READ, false",
        "1h EVENT_TIME, 2h EVENT_TIME, false",
        "never, 1h EVENT_TIME, false",
        "1h EVENT_TIME, never, false"
    })
    void detectsDifferentClocks(String left, String right, boolean expected) {
        assertThat(Retention.parse(left).hasDifferentClock(Retention.parse(right)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "61min, 1h, true",
        "1h, 61min, false",
        "1h EVENT_TIME, 1h, false",
        "never, 36500d, true",
        "36500d, never, false",
        "never, never, false"
    })
    void comparesDurationsWithNeverAsLongest(String left, String right, boolean expected) {
        assertThat(Retention.parse(left).isLongerThan(Retention.parse(right))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"never, true", "36500d, true", "36499d, false"})
    void treatsCenturyAsInfinite(String retention, boolean expected) {
        assertThat(Retention.parse(retention).isEffectivelyInfinite()).isEqualTo(expected);
    }

    @Test
    void comparesDurationAndOptionsForEquality() {
        assertThat(Retention.parse("60min"))
                .isEqualTo(HOUR)
                .hasSameHashCodeAs(HOUR)
                .isNotEqualTo(EVENT_TIME_HOUR)
                .isNotEqualTo(Retention.parse("61min"))
                .isNotEqualTo(null);
    }
}
