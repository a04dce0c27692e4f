// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.kind.OperatorKind.Trait;
import io.scopedttl.kind.OperatorKind.TtlLocation;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorKindTest {
    @ParameterizedTest
    @CsvSource({
        "GroupAggregate, GROUP_AGGREGATE, AGGREGATE, STATE_ENTRY",
        "LocalGroupAggregate, LOCAL_AGGREGATE, PARTIAL_AGGREGATE, NONE",
        "SortLimit, TOP_N, TOP_N, STATE_ENTRY",
        "OverAggregate, OVER, OVER, CONFIGURATION",
        "TemporalJoin, TEMPORAL_JOIN, LOOKUP, CONFIGURATION"
    })
    void findsKindByNodeName(
            String nodeName, OperatorKind kind, OperatorCategory category, TtlLocation location) {
        assertThat(OperatorKind.findByNodeName(nodeName)).contains(kind);
        assertThat(kind.getCategory()).isEqualTo(category);
        assertThat(kind.getTtlLocation()).isEqualTo(location);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Calc", "GroupWindowAggregate", "IntervalJoin", "join"})
    void findsNoKindForNodeWithoutRetention(String nodeName) {
        assertThat(OperatorKind.findByNodeName(nodeName)).isEmpty();
    }

    @Test
    void assignsEachNodeNameToOneKind() {
        assertThat(Stream.of(OperatorKind.values()).flatMap(kind -> kind.getNodeNames().stream()))
                .doesNotHaveDuplicates();
    }

    @Test
    void hasExpiryStrategyUnlessFlinkExpiresState() {
        assertThat(OperatorKind.NORMALIZER.hasTrait(Trait.EXPIRED_BY_FLINK)).isFalse();
        assertThat(OperatorKind.NORMALIZER.getExpiryStrategyName()).isEqualTo("Deduplication");
        assertThat(OperatorKind.PYTHON_OVER.hasTrait(Trait.EXPIRED_BY_FLINK)).isTrue();
        assertThatThrownBy(OperatorKind.PYTHON_OVER::getExpiryStrategyName)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("PYTHON_OVER");
    }

    @Test
    void hasAggregateCallsFieldOnlyForJvmAggregates() {
        assertThat(OperatorKind.GROUP_AGGREGATE.findAggregateCallsField()).contains("aggCalls");
        assertThat(OperatorKind.PYTHON_AGGREGATE.findAggregateCallsField()).isEmpty();
    }

    @Test
    void declaresStateWithClassAndTypeFields() {
        StateDeclaration state = OperatorKind.GROUP_AGGREGATE.getStates().getFirst();

        assertThat(state.getClassNamePattern()).isEqualTo("GroupAggFunction");
        assertThat(state.getStateName()).isEqualTo("accState");
        assertThat(state.getTypeFields()).containsExactly("accTypes");
    }

    @Test
    void listsHandlerExclusionAfterPatternThatItOverrides() {
        assertThat(OperatorKind.OVER.getHandlerFields())
                .containsExactly(
                        Map.entry("Preceding", Optional.of("genAggsHandler")),
                        Map.entry("NonTime", Optional.empty()));
    }
}
