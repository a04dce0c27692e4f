// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

/** The cause of each task failure and declined checkpoint that the test injects. */
final class InjectedFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
