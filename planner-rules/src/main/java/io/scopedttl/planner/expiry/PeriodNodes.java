// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.runtime.time.LateTimeSource;
import io.scopedttl.runtime.time.PeriodKey;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.utils.RankProcessStrategy;

/** The settings for closed periods that are stored on exec nodes, and so in a compiled plan. */
public final class PeriodNodes {
    /** The input column in the node's key that is a period of the row's time. */
    private static final ConfigOption<Integer> PERIOD_COLUMN =
            ConfigOptions.key("scoped-ttl.period-column").intType().noDefaultValue();

    /** The input whose late rows pass their time on to their results. */
    private static final ConfigOption<Integer> TIME_INPUT =
            ConfigOptions.key("scoped-ttl.late-time-input").intType().noDefaultValue();

    /** The output column with the time of a late result. */
    private static final ConfigOption<Integer> TIME_COLUMN =
            ConfigOptions.key("scoped-ttl.late-time-column").intType().noDefaultValue();

    private PeriodNodes() {}

    public static void setPeriodColumn(ExecNode<?> node, int inputColumn) {
        Nodes.getPersistedConfig(node).set(PERIOD_COLUMN, inputColumn);
    }

    public static void setTimeInput(ExecNode<?> node, int input) {
        // ML_PREDICT references the session configuration instead of its own.
        if (((ExecNodeBase<?>) node).getPersistedConfig() instanceof Configuration) {
            Nodes.getPersistedConfig(node).set(TIME_INPUT, input);
        }
    }

    public static void setTimeColumn(ExecNode<?> node, int outputColumn) {
        Nodes.getPersistedConfig(node).set(TIME_COLUMN, outputColumn);
    }

    /** Returns the period in the key of {@code node}; empty if the node closes no periods. */
    static Optional<PeriodKey> findPeriodKey(ExecNode<?> node) {
        return findValue(node, PERIOD_COLUMN)
                .map(column -> new PeriodKey(column, receivesRetractions(node)));
    }

    /**
     * Returns where {@code node} finds the time of a result that is more than {@code
     * minLatenessMillis} late.
     */
    static Optional<LateTimeSource> findLateTimeSource(ExecNode<?> node, long minLatenessMillis) {
        return findValue(node, TIME_COLUMN)
                .map(column -> LateTimeSource.fromOutputColumn(column, minLatenessMillis))
                .or(() ->
                        findValue(node, TIME_INPUT)
                                .map(input -> LateTimeSource.fromInput(input, minLatenessMillis)));
    }

    private static boolean receivesRetractions(ExecNode<?> node) {
        if (Nodes.hasKind(node, OperatorKind.TOP_N)) {
            return ExecNodeAccessor.getRankStrategy(node)
                    instanceof RankProcessStrategy.RetractStrategy;
        }
        return Nodes.hasCategory(node, OperatorCategory.AGGREGATE)
                && ExecNodeAccessor.hasRetractingInput(node);
    }

    private static Optional<Integer> findValue(ExecNode<?> node, ConfigOption<Integer> option) {
        return ((ExecNodeBase<?>) node).getPersistedConfig().getOptional(option);
    }
}
