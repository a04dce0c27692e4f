// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

/** Behaviour of the job or the cluster that no injected fault explains. */
final class Violation extends AssertionError {
    private static final long serialVersionUID = 1L;

    Violation(String message) {
        super(message);
    }
}
