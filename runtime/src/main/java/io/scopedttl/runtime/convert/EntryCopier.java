// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import org.apache.flink.api.common.state.State;

/**
 * Copies the entries of a state to its replacement in the other format. It is created while the
 * backend still has the old state under its name.
 */
interface EntryCopier extends AutoCloseable {
    /** {@code target} is empty, and has replaced the old state in the backend. */
    void copyEntries(State target) throws Exception;
}
