// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.LookupJoinAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.ForwardingValueState;
import java.io.IOException;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;

/**
 * Flags the keys of a left lookup join that have a match, until one retention after that has
 * expired. Without its state, Flink would retract a null-padded result that it has not emitted.
 */
final class LookupMatchFlags {
    static final String STATE_NAME = ExpiringStateStore.STATE_NAME_PREFIX + "lookup-matches";

    private final ExpiringStateStore store;
    private final LookupJoinAccessor accessor;
    private final ValueState<Boolean> flags;

    LookupMatchFlags(ExpiringStateStore store, LookupJoinAccessor accessor, long ttlMillis)
            throws Exception {
        this.store = store;
        this.accessor = accessor;
        flags = store.createFlagState(STATE_NAME, ExpirySchedule.doubleTtl(ttlMillis));
    }

    /** Wraps the state of the rows that the lookups have found. */
    State wrapRowState(State rowState) {
        return new ForwardingValueState<Object>(rowState) {
            @Override
            protected void beforeWrite(Object value) throws IOException {
                if (accessor.hasMatch(value)) {
                    flags.update(true);
                }
            }

            @Override
            protected void beforeClear() {
                flags.clear();
            }
        };
    }

    /** Removes the current key's flag and returns true if its match has expired. */
    boolean removeIfMatchExpired() throws IOException {
        boolean hasExpired =
                flags.value() != null
                        && store.<ValueState<?>>getOperatorState(accessor.getStateName()).value()
                                == null;
        if (hasExpired) {
            flags.clear();
        }
        return hasExpired;
    }
}
