// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static io.scopedttl.kind.OperatorKind.Trait.EXPIRED_BY_FLINK;
import static io.scopedttl.kind.OperatorKind.Trait.HAS_USER_MANAGED_STATE;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.planner.flink.Tables;
import io.scopedttl.runtime.Retention.Option;
import io.scopedttl.runtime.ScopedTtlOptions;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Window;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** Validates that operators support the options of their retention. */
public final class RetentionOptionValidator {
    private RetentionOptionValidator() {}

    /**
     * Throws a {@code ValidationException} if {@code node}, a stateful node with an expiring input,
     * does not support one of the {@code options}.
     */
    static void validateOptions(FragmentNode node, Set<Option> options) {
        for (Option option : options) {
            Optional<Pair<String, String>> rejectionReason = findRejectionReason(option, node);
            if (rejectionReason.isPresent()) {
                throw Objects.requireNonNull(node.getScope())
                        .createError(
                                rejectionReason.get().getLeft(), rejectionReason.get().getRight());
            }
        }
    }

    public static boolean isSupported(Option option, FragmentNode node) {
        return findRejectionReason(option, node).isEmpty();
    }

    /**
     * Returns the reason why {@code node} does not support {@code option} and a suggested fix, or
     * empty if it is supported.
     */
    private static Optional<Pair<String, String>> findRejectionReason(
            Option option, FragmentNode node) {
        RelNode rel = node.getOperator();
        String name = Nodes.getNodeName(rel);
        String ownHintFix = "Give its own SELECT a hint without " + option;
        if (!ShortcutUtils.unwrapTableConfig(rel).get(ScopedTtlOptions.RUNTIME_ENABLED)) {
            return Optional.of(
                    Pair.of(
                            ScopedTtlOptions.formatRuntimeRequiredMessage(option),
                            "Remove one of the two"));
        }
        if (Nodes.hasTrait(rel, EXPIRED_BY_FLINK)) {
            return Optional.of(
                    Pair.of(
                            option
                                    + " is not supported by the "
                                    + name
                                    + ", whose state Flink expires by itself",
                            ownHintFix));
        }
        if (Nodes.hasTrait(rel, HAS_USER_MANAGED_STATE)) {
            return Optional.of(
                    Pair.of(
                            option
                                    + " is not supported by the "
                                    + name
                                    + ", whose function manages its state",
                            ownHintFix));
        }
        if (option != Option.EVENT_TIME) {
            return Optional.empty();
        }
        if (Nodes.hasCategory(rel, OperatorCategory.OVER) && !isUnboundedAndTimeOrdered(rel)) {
            return Optional.of(
                    Pair.of(
                            "EVENT_TIME is not supported by the "
                                    + name
                                    + ", which cleans up with wall-clock timers",
                            ownHintFix));
        }
        return WatermarkAnalyzer.findSourceWithoutWatermarks(node)
                .map(source -> describeMissingWatermarks(name, source));
    }

    private static Pair<String, String> describeMissingWatermarks(String nodeName, RelNode source) {
        String sourceName =
                Objects.requireNonNullElse(Tables.findTableName(source), Nodes.getNodeName(source));
        return Pair.of(
                String.format(
                        "EVENT_TIME needs watermarks, but the %s reads %s, which has none",
                        nodeName, sourceName),
                OperatorKind.RETRACTION.getNodeNames().contains(nodeName)
                        ? "Declare a WATERMARK for it, or exempt it with '" + sourceName + "' = '0'"
                        : "Declare a WATERMARK for it, or remove EVENT_TIME");
    }

    /**
     * Returns true if the OVER window is unbounded and ordered by time. Other OVER windows store a
     * key's rows, which must expire together.
     */
    private static boolean isUnboundedAndTimeOrdered(RelNode over) {
        Window.Group frame = RelNodeAccessor.getWindowFrame(over);
        return frame.lowerBound.isUnbounded()
                && frame.orderKeys.getKeys().stream()
                        .map(key -> Nodes.getColumnType(over.getInput(0), key))
                        .allMatch(FlinkTypeFactory::isTimeIndicatorType);
    }
}
