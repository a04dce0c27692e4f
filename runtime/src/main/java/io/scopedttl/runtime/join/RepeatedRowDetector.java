// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.state.StateContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Detects that an input adds a row that it has recently retracted, as it does for an update of a
 * column that the join does not read. It keeps a value of type {@code T} with each retraction.
 */
final class RepeatedRowDetector<T> {
    /** A retraction replaces an earlier one with the same hash modulo this number. */
    private static final int SLOT_COUNT = 64;

    private final StateContext context;
    private final JoinRowHasher hasher;

    /** No row of the join expires within an epoch of this length. */
    private final long epochMillis;

    private final long[] hashes = new long[SLOT_COUNT];
    private final List<@Nullable T> values = new ArrayList<>(Collections.nCopies(SLOT_COUNT, null));

    RepeatedRowDetector(StateContext context, JoinRowHasher hasher) {
        this.context = context;
        this.hasher = hasher;
        epochMillis =
                context.settings.getRetentions().stream()
                        .filter(retention -> !retention.isNever())
                        .mapToLong(Epochs::getLengthMillis)
                        .min()
                        .orElse(Epochs.getLengthMillis(Retention.CENTURY));
    }

    void recordRetraction(RowData row, T value) {
        long hash = hashChange(row);
        hashes[getSlot(hash)] = hash;
        values.set(getSlot(hash), value);
    }

    /**
     * Removes and returns the value of a recorded retraction with the content, key and epoch of
     * {@code row}, or returns null.
     */
    @Nullable T recordInsertion(RowData row) {
        long hash = hashChange(row);
        return hashes[getSlot(hash)] == hash ? values.set(getSlot(hash), null) : null;
    }

    private static int getSlot(long hash) {
        return (int) hash & (SLOT_COUNT - 1);
    }

    private long hashChange(RowData row) {
        long epochStart = Epochs.getStartMillis(context.clock.getCurrentTime(), epochMillis);
        return Fingerprints.hashValue(
                hasher.hashContent(row) + epochStart, context.backend.getCurrentKey());
    }
}
