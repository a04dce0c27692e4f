// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** A no-op sort. Calcite requires a {@code Sort} node above the marker of an ordered query. */
public final class IdleSort extends Sort {
    public IdleSort(RelNode input) {
        super(
                input.getCluster(),
                input.getCluster().traitSet(),
                input,
                RelCollations.EMPTY,
                input.getCluster().getRexBuilder().makeExactLiteral(BigDecimal.ZERO),
                null);
    }

    /**
     * Attaches {@code hints} to the input, because Flink attaches a subquery's alias to its root
     * node.
     */
    @Override
    public RelNode withHints(List<RelHint> hints) {
        return new IdleSort(((Hintable) getInput()).attachHints(hints));
    }

    @Override
    public Sort copy(
            RelTraitSet traitSet,
            RelNode input,
            RelCollation collation,
            @Nullable RexNode offset,
            @Nullable RexNode fetch) {
        return new IdleSort(input);
    }
}
