// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

class ScopeMarkerTest {
    private static final RelNode INPUT = PlanFixture.convertSql("SELECT id FROM visitors");
    private static final Scope SCOPE = Scope.createForTableApi(Retention.parse("1h"));
    private static final ScopeAssignment OWN = new ScopeAssignment(SCOPE, RetentionOrigin.OWN_HINT);
    private static final QueryBlock BLOCK =
            new QueryBlock(SourcePosition.of(1, 1), null, "v", Map.of(), Map.of());

    @Test
    void endsOwnershipAtNestedBlockButNotAtLabel() {
        assertThat(
                        ((ScopeMarker) ScopeMarker.markBlock(INPUT, SCOPE, BLOCK))
                                .deriveAssignment(ScopeAssignment.JOB))
                .isEqualTo(OWN);
        assertThat(((ScopeMarker) ScopeMarker.markNestedBlock(INPUT)).deriveAssignment(OWN))
                .isEqualTo(OWN.toInherited());
        assertThat(((ScopeMarker) ScopeMarker.markLabel(INPUT, BLOCK)).deriveAssignment(OWN))
                .isEqualTo(OWN);
    }

    @Test
    void assignsSinkHintAsOwnToSinkOnly() {
        ScopeMarker marker = (ScopeMarker) ScopeMarker.markSink(INPUT, SCOPE, null);
        assertThat(marker.findSinkAssignment()).isEqualTo(OWN);
        assertThat(marker.deriveAssignment(ScopeAssignment.JOB)).isEqualTo(OWN.toInherited());
        assertThat(((ScopeMarker) ScopeMarker.markSink(INPUT, null, BLOCK)).findSinkAssignment())
                .isEqualTo(ScopeAssignment.JOB);
        assertThat(((ScopeMarker) ScopeMarker.markTable(INPUT, SCOPE)).findSinkAssignment())
                .isNull();
    }

    @Test
    void propagatesTopOnlyOwnershipThroughLabels() {
        assertThat(((ScopeMarker) ScopeMarker.markTable(INPUT, SCOPE)).isOwnedByTopOnly(false))
                .isTrue();
        assertThat(((ScopeMarker) ScopeMarker.markLabel(INPUT, BLOCK)).isOwnedByTopOnly(true))
                .isTrue();
        assertThat(((ScopeMarker) ScopeMarker.markLabel(INPUT, BLOCK)).isOwnedByTopOnly(false))
                .isFalse();
        assertThat(((ScopeMarker) ScopeMarker.markNestedBlock(INPUT)).isOwnedByTopOnly(true))
                .isFalse();
    }
}
