// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.run.OperatorNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Defines the valid output of an operator for a given input. */
abstract class OperatorModel {
    /** Tracks the possible states of one key. */
    interface KeyTracker {
        void processTick(int tick, List<RowChange> in, List<RowChange> out)
                throws OutputMismatchException;

        /**
         * Returns true if the key has missed a keep-alive for consumers outside the job. Called
         * after {@link #processTick}.
         */
        default boolean isKeepAliveOverdue(int tick) {
            return false;
        }

        /** Checks the key after the last tick. */
        default void finishInput() throws OutputMismatchException {}
    }

    abstract List<Object> getKey(RowChange change);

    abstract KeyTracker createKeyTracker();

    /**
     * Returns one violation of each kind.
     *
     * @param hasEarlyRow tests whether a tick has a row far ahead of the watermark; that row's key
     *     is not tracked from then on
     */
    final Collection<ModelViolation> findViolations(
            OperatorNode node, List<RowChange> changes, IntPredicate hasEarlyRow) {
        Map<List<Object>, SortedMap<Integer, List<RowChange>>> byKey = new LinkedHashMap<>();
        for (RowChange change : changes) {
            byKey.computeIfAbsent(getKey(change), key -> new TreeMap<>())
                    .computeIfAbsent(change.tick(), changeTick -> new ArrayList<>())
                    .add(change);
        }
        Map<String, ModelViolation> violations = new LinkedHashMap<>();
        for (SortedMap<Integer, List<RowChange>> history : byKey.values()) {
            StringBuilder log = new StringBuilder(node.toString());
            Consumer<OutputMismatchException> recordMismatch =
                    mismatch ->
                            violations.putIfAbsent(
                                    mismatch.kind,
                                    new ModelViolation(
                                            mismatch.kind, mismatch.getMessage() + "\n" + log));
            KeyTracker tracker = createKeyTracker();
            try {
                for (int tick :
                        history.keySet().stream().takeWhile(hasEarlyRow.negate()::test).toList()) {
                    List<RowChange> in =
                            history.get(tick).stream()
                                    .filter(change -> !change.isOutput())
                                    .toList();
                    List<RowChange> out =
                            history.get(tick).stream().filter(RowChange::isOutput).toList();
                    log.append("\n  moment ")
                            .append(tick)
                            .append(": ")
                            .append(in)
                            .append(" gave ")
                            .append(out);
                    tracker.processTick(tick, in, out);
                    if (in.stream().anyMatch(change -> !change.isKeepAlive())
                            && tracker.isKeepAliveOverdue(tick)) {
                        recordMismatch.accept(
                                new OutputMismatchException(
                                        "missing keep-alive at the sink", "at tick " + tick));
                    }
                }
                tracker.finishInput();
            } catch (OutputMismatchException mismatch) {
                recordMismatch.accept(mismatch);
            }
        }
        return violations.values();
    }
}
