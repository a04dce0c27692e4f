// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.kind.OperatorKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExpiryStrategyFactoryTest {
    @ParameterizedTest
    @EnumSource(OperatorKind.class)
    void findsFactoryUnlessFlinkExpiresKind(OperatorKind kind) {
        if (kind.hasTrait(OperatorKind.Trait.EXPIRED_BY_FLINK)) {
            assertThatThrownBy(() -> ExpiryStrategyFactory.forKind(kind))
                    .hasMessageContaining(kind.name());
        } else {
            assertThat(ExpiryStrategyFactory.forKind(kind).getClass().getEnclosingClass())
                    .isAssignableTo(ExpiryStrategy.class);
        }
    }
}
