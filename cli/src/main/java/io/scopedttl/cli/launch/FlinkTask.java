// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import java.io.Serializable;

/**
 * Work whose result depends on the Flink version. It is serializable, so that it can be copied into
 * the class loader of another version.
 */
public interface FlinkTask<T extends Serializable> extends Serializable {
    /** Executes the task on the Flink of its own class loader, and returns its result. */
    T execute() throws Exception;
}
