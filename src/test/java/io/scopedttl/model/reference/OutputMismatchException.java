// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

/** Thrown if an operator's output is inconsistent with one of its possible states. */
final class OutputMismatchException extends Exception {
    private static final long serialVersionUID = 1L;

    final String kind;

    OutputMismatchException(String kind, String detail) {
        super(detail, null, false, false);
        this.kind = kind;
    }
}
