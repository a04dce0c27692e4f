// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import org.junit.jupiter.api.Test;

class ScopeTest {
    private static final Retention HOUR = Retention.parse("1h");
    private static final SourcePosition POSITION = SourcePosition.of(2, 5);

    @Test
    void identifiesScopeByStatementAndPosition() {
        Scope scope = Scope.createForStatement(HOUR, POSITION, "a");
        assertThat(scope)
                .isEqualTo(Scope.createForStatement(HOUR, POSITION, "a"))
                .hasSameHashCodeAs(Scope.createForStatement(HOUR, POSITION, "a"))
                .isNotEqualTo(Scope.createForStatement(HOUR, POSITION, "b"))
                .isNotEqualTo(Scope.createForStatement(HOUR, SourcePosition.of(2, 6), "a"))
                .hasToString("the hint at line 2, column 5");
    }

    @Test
    void sharesScopeBetweenReferencesToView() {
        assertThat(Scope.createForStatement(HOUR, POSITION, "a").withView("v"))
                .isEqualTo(Scope.createForStatement(HOUR, POSITION, "b").withView("v"))
                .hasToString("the hint at line 2, column 5 of view v");
    }

    @Test
    void distinguishesTableApiScopes() {
        assertThat(Scope.createForTableApi(HOUR))
                .isNotEqualTo(Scope.createForTableApi(HOUR))
                .hasToString("the Table API");
    }
}
