// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.Serializable;

/** Describes an operator whose key has a period of the row's time, such as its day. */
public final class PeriodKey implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The input column with the period. */
    public final int column;

    /** True if a retraction can remove the state of a key before it expires. */
    public final boolean receivesRetractions;

    public PeriodKey(int column, boolean receivesRetractions) {
        this.column = column;
        this.receivesRetractions = receivesRetractions;
    }
}
