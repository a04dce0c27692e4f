// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorStateStatsTest {
    private static OperatorStateStats createStats(String operatorId, long value) {
        OperatorStateStats stats = new OperatorStateStats();
        stats.operatorId = operatorId;
        stats.watchedMs = value;
        stats.badTimestamps = value;
        stats.sampleBytes = 10 * value;
        stats.parts.add(new InputStateStats());
        stats.parts.getFirst().entries = value;
        return stats;
    }

    @Test
    void sumsCountersOfSubtasks() {
        OperatorStateStats merged = createStats("a", 1).mergeSubtask(createStats("a", 2));

        assertThat(merged.subtasks).isEqualTo(2);
        assertThat(merged.badTimestamps).isEqualTo(3);
        assertThat(merged.sampleBytes).isEqualTo(30);
        assertThat(merged.parts.getFirst().entries).isEqualTo(3);
        assertThat(merged.restored).isFalse();
        assertThat(merged.stalled).isFalse();
    }

    @Test
    void isRestoredAndStalledIfAnySubtaskIs() {
        OperatorStateStats other = new OperatorStateStats();
        other.restored = true;
        other.stalled = true;

        OperatorStateStats merged = createStats("a", 1).mergeSubtask(other);

        assertThat(merged.restored).isTrue();
        assertThat(merged.stalled).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"true, 9", "false, 4"})
    void keepsLongestSamplingDurationOnlyInEventTime(boolean isEventTime, long expectedMillis) {
        OperatorStateStats stats = createStats("a", 4);
        stats.eventTime = isEventTime;

        assertThat(stats.mergeSubtask(createStats("a", 9)).watchedMs).isEqualTo(expectedMillis);
    }

    @Test
    void aggregatesMetricsByOperatorId() {
        Stream<String> metrics = Stream.of("b", "a", "b").map(id -> createStats(id, 1).toJson());

        assertThat(OperatorStateStats.aggregateByOperator(metrics))
                .extracting(stats -> stats.operatorId + ":" + stats.subtasks)
                .containsExactly("a:1", "b:2");
    }

    @Test
    void roundTripsThroughJson() {
        OperatorStateStats stats = createStats("a", 5);
        stats.tables = List.of("orders");

        assertThat(OperatorStateStats.fromJson(stats.toJson()))
                .usingRecursiveComparison()
                .isEqualTo(stats);
    }

    @Test
    void ignoresUnknownJsonProperties() {
        assertThat(OperatorStateStats.fromJson("{\"reads\": 3, \"added\": 1}").reads).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"{\"format\": 2}, newer scoped-ttl", "17, Not a metric of scoped-ttl"})
    void rejectsOtherFormats(String json, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> OperatorStateStats.fromJson(json))
                .withMessageContaining(expectedMessage);
    }
}
