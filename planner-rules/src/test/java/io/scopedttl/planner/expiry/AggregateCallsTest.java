// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.functions.AggregateFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregateCallsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SUM(age)             | false
                    COLLECT(age)         | false
                    LISTAGG(country)     | false
                    last_array(age)      | true
                    """)
    void detectsMutableResult(String call, boolean hasMutableResult) {
        AggregateCall aggregateCall = convertCalls(call).getFirst();

        assertThat(AggregateCalls.hasMutableResult(aggregateCall)).isEqualTo(hasMutableResult);
    }

    @Test
    void numbersDistinctSetsByArgumentList() {
        assertThat(
                        AggregateCalls.findExposedDistinctIndexes(
                                convertCalls(
                                        "COUNT(DISTINCT id), COLLECT(age), SUM(DISTINCT id), LISTAGG(DISTINCT country)")))
                .containsExactly(1);
        assertThat(AggregateCalls.findExposedDistinctIndexes(convertCalls("COUNT(DISTINCT id)")))
                .isEmpty();
    }

    private static List<AggregateCall> convertCalls(String calls) {
        TableEnvironmentImpl environment = PlanFixture.resetEnvironment();
        environment.createTemporarySystemFunction("last_array", LastArray.class);
        try {
            return ((Aggregate) PlanFixture.convertSql("SELECT " + calls + " FROM visitors"))
                    .getAggCallList();
        } finally {
            environment.dropTemporarySystemFunction("last_array");
        }
    }

    /** Returns its accumulator, which it later mutates. */
    public static final class LastArray extends AggregateFunction<int[], int[]> {
        @Override
        public int[] createAccumulator() {
            return new int[1];
        }

        public void accumulate(int[] accumulator, Integer value) {
            accumulator[0] = value;
        }

        @Override
        public int[] getValue(int[] accumulator) {
            return accumulator;
        }
    }
}
