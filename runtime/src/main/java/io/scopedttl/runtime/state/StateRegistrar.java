// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.util.function.SupplierWithException;

/** Registers a state with the backend, which may hold it in another format after a restore. */
public interface StateRegistrar {
    /**
     * Returns the result of {@code registration}, with the restored entries.
     *
     * @param descriptor the operator's descriptor, whose serializer writes no timestamps
     * @param needsTimestamps true if {@code registration} creates a state with timestamps
     */
    State registerState(
            StateDescriptor<?, ?> descriptor,
            boolean needsTimestamps,
            SupplierWithException<State, Exception> registration)
            throws Exception;
}
