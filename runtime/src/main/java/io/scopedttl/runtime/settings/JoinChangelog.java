// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.settings;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.types.RowKind;

/** The changelog modes of a join's inputs and output, as far as they affect late retractions. */
public final class JoinChangelog implements Serializable {
    /** Describes a join whose inputs send no retractions, or an operator that is not a join. */
    public static final JoinChangelog NO_RETRACTIONS =
            new JoinChangelog(List.of(), List.of(), Map.of(), Map.of(), false, false);

    private static final long serialVersionUID = 1L;

    /** The indexes of the inputs that can send a DELETE or an UPDATE_BEFORE. */
    public final Set<Integer> retractingInputs;

    /**
     * True if consumers apply each retraction by its upsert key. A retraction of a result that was
     * not emitted then deletes an outdated result with the same key, or has no effect.
     */
    public final boolean isUpsertOutput;

    /**
     * The indexes of the inputs whose producer expires a row no later than the join does. If such
     * an input adds an expired row again, its next retraction is for the new copy.
     */
    public final Set<Integer> restartingInputs;

    /**
     * The columns in which a retraction can differ from its row, as behind a lookup or RAND(), by
     * the index of a retracting input.
     */
    public final Map<Integer, List<Integer>> inexactColumns;

    /**
     * The kinds of the rows by which stock Flink repeats a row, by input index. An input is absent
     * if a keep-alive can differ from its row.
     */
    public final Map<Integer, List<RowKind>> repeatKinds;

    /**
     * True if the join has a condition besides its key, so that an update can change its matches.
     */
    public final boolean hasNonEquiCondition;

    public JoinChangelog(
            List<Integer> retractingInputs,
            List<Integer> restartingInputs,
            Map<Integer, List<Integer>> inexactColumns,
            Map<Integer, List<RowKind>> repeatKinds,
            boolean isUpsertOutput,
            boolean hasNonEquiCondition) {
        this.hasNonEquiCondition = hasNonEquiCondition;
        this.repeatKinds = Map.copyOf(repeatKinds);
        this.restartingInputs = Set.copyOf(restartingInputs);
        this.inexactColumns = Map.copyOf(inexactColumns);
        this.retractingInputs = Set.copyOf(retractingInputs);
        this.isUpsertOutput = isUpsertOutput;
    }
}
