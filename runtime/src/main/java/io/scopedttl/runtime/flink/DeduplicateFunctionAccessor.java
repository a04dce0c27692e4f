// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.function.UnaryOperator;
import org.apache.flink.table.runtime.generated.RecordEqualiser;

/** Accesses one of Flink's deduplication functions, which store one row or one flag per key. */
public final class DeduplicateFunctionAccessor {
    public static final String ROW_STATE_NAME = "deduplicate-state";

    /**
     * The state in which a keep-first function holds a key's earliest row until the watermark
     * reaches it.
     */
    public static final String WAITING_ROW_STATE_NAME = "waiting-to-emit-on-timer";

    /** The state that is true once the key's waiting row has been emitted. */
    public static final String EMITTED_FLAG_STATE_NAME = "already-emitted-state-boolean";

    private static final String TTL_ENABLED_FIELD = "isStateTtlEnabled";

    /** Which row of a key the function keeps. */
    public enum KeepMode {
        FIRST_ARRIVAL,
        LAST_ARRIVAL,
        EARLIEST_TIME,
        LATEST_TIME
    }

    public final KeepMode keepMode;
    private final Object function;

    public DeduplicateFunctionAccessor(Object operator) {
        function = StreamOperatorAccessor.getFunction(operator);
        String className = function.getClass().getSimpleName();
        if (className.endsWith("KeepFirstRowFunction")) {
            keepMode = KeepMode.FIRST_ARRIVAL;
        } else if (className.endsWith("KeepLastRowFunction")) {
            keepMode = KeepMode.LAST_ARRIVAL;
            ReflectionAccess.requireFields(function, TTL_ENABLED_FIELD, "genRecordEqualiser");
        } else {
            keepMode =
                    ReflectionAccess.<Boolean>readField(function, "keepLastRow")
                            ? KeepMode.LATEST_TIME
                            : KeepMode.EARLIEST_TIME;
        }
    }

    /**
     * Makes a keep-last function suppress a row that equals the previous one, as it does without a
     * TTL. {@code equaliserWrapper} wraps its equaliser.
     */
    public void enableRowComparison(UnaryOperator<RecordEqualiser> equaliserWrapper) {
        ReflectionAccess.writeField(function, TTL_ENABLED_FIELD, false);
        StreamOperatorAccessor.wrapEqualiser(function, equaliserWrapper);
    }

    /** Returns the row-time column of a function that has {@link #WAITING_ROW_STATE_NAME}. */
    public int getRowTimeIndex() {
        return ReflectionAccess.<Integer>readField(function, "rowtimeIndex");
    }
}
