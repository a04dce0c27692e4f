// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.Retention;
import java.time.Duration;
import org.apache.flink.api.common.state.State;

/**
 * Specifies the retention, refresh policy and wrappers of each state that Flink's operator creates.
 */
public interface StateExpiryPolicy {
    /** Returns the retention of a state whose descriptor has no TTL. */
    Retention getRetention(String state);

    /** Returns the TTL of a state whose descriptor has {@code descriptorTtl}. */
    default Duration adjustTtl(String state, Duration descriptorTtl) {
        return descriptorTtl;
    }

    RefreshPolicy getRefreshPolicy(String state);

    /**
     * Returns the state to pass to Flink's operator, which may be a wrapper. Called whether the
     * state expires or not.
     */
    State wrapForOperator(String name, State state) throws Exception;
}
