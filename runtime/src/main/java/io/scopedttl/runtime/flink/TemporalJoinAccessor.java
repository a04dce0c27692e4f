// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.function.Supplier;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.operators.join.temporal.BaseTwoInputStreamOperatorWithStateRetention;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalRowTimeJoinOperator;
import org.jspecify.annotations.Nullable;

/** Accesses the private members of Flink's temporal joins, by row time and by processing time. */
public final class TemporalJoinAccessor {
    /** The time of each key's cleanup timer. Each key that has any state has an entry. */
    public static final String CLEANUP_TIME_STATE_NAME = "cleanup-timestamp";

    /** By row time, a map from each version's time to its row. Otherwise the current version. */
    public static final String VERSIONS_STATE_NAME = "right";

    /** By row time, the probe rows that wait for their watermark. */
    public static final String WAITING_ROWS_STATE_NAME = "left";

    /** By row time, the time of the key's event-time timer. No waiting row is earlier. */
    public static final String RELEASE_TIME_STATE_NAME = "timer";

    private final BaseTwoInputStreamOperatorWithStateRetention operator;
    private final boolean isLeftOuterJoin;
    private final int probeTimeIndex;
    private final Supplier<JoinCondition> conditionReader;
    private final Supplier<RowData> nullRowReader;
    private final Runnable cleanupTimerRegistration;

    public TemporalJoinAccessor(Object operator) {
        ReflectionAccess.requireFields(operator, "stateCleaningEnabled");
        this.operator = (BaseTwoInputStreamOperatorWithStateRetention) operator;
        isLeftOuterJoin = ReflectionAccess.<Boolean>readField(operator, "isLeftOuterJoin");
        probeTimeIndex =
                operator instanceof TemporalRowTimeJoinOperator
                        ? ReflectionAccess.<Integer>readField(operator, "leftTimeAttribute")
                        : -1;
        conditionReader = ReflectionAccess.createFieldReader(operator, "joinCondition");
        nullRowReader = ReflectionAccess.createFieldReader(operator, "rightNullRow");
        cleanupTimerRegistration =
                ReflectionAccess.createMethodInvoker(operator, "registerProcessingCleanupTimer");
    }

    public boolean isRowTime() {
        return probeTimeIndex >= 0;
    }

    public long getProbeTime(RowData probeRow) {
        return probeRow.getLong(probeTimeIndex);
    }

    /**
     * Enables the cleanup timers, which Flink disables for a retention of one millisecond too. The
     * operator must not be open yet.
     */
    public void enableCleanupTimers() {
        ReflectionAccess.writeField(operator, "stateCleaningEnabled", true);
    }

    /** Moves the current key's cleanup timer, if it is due within one retention or missing. */
    public void registerCleanupTimer() {
        cleanupTimerRegistration.run();
    }

    /**
     * Returns true if stock Flink would still have a key whose access time has expired. Its timer
     * fires up to half of {@code ttlMillis} later; one beyond that is from another retention.
     */
    public boolean isRetainedByTimer(long cleanupTime, long ttlMillis) {
        long remainingMillis = cleanupTime - getTimerService().currentProcessingTime();
        return remainingMillis > 0 && remainingMillis <= ttlMillis / 2;
    }

    /** Returns the operator as the target of its own timers. */
    public Triggerable<Object, VoidNamespace> getTimerTarget() {
        return operator;
    }

    /** Returns the service of both kinds of timers. The operator must be open. */
    public InternalTimerService<VoidNamespace> getTimerService() {
        return operator.getInternalTimerService(
                "timers", VoidNamespaceSerializer.INSTANCE, operator);
    }

    /** Makes all timers of the open operator fire on {@code target}. */
    public void redirectTimers(Triggerable<Object, VoidNamespace> target) {
        TimerServiceAccessor.setTarget(getTimerService(), target);
    }

    /**
     * Returns the result for {@code probeRow}, or null if there is none. {@code version} is null if
     * the key has no version.
     */
    public @Nullable RowData joinRows(RowData probeRow, @Nullable RowData version) {
        if (version != null && conditionReader.get().apply(probeRow, version)) {
            return new JoinedRowData(probeRow, version);
        }
        return isLeftOuterJoin ? new JoinedRowData(probeRow, nullRowReader.get()) : null;
    }
}
