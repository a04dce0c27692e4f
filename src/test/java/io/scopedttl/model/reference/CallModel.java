// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

/** Models the valid results of one aggregate call for one key. */
interface CallModel {
    void addValue(Object value, int tick);

    /** Retracts {@code value}, which must have been added before. */
    void retractValue(Object value, int tick);

    /** Prolongs {@code value}, if it is stored and expires separately from its key. */
    default void refreshValue(Object value, int tick) {}

    /** Returns true if {@code result} is valid, and infers from it which values have expired. */
    boolean acceptResult(Object result, int tick);
}
