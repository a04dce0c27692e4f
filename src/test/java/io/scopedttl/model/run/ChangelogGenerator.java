// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.model.job.JobInput.ControlEvent;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.JobInput.Write;
import io.scopedttl.model.job.SourceTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Converts writes to the changelog rows that each table's source emits. */
public final class ChangelogGenerator {
    /** A changelog row, and the offset of its timestamp from its tick's event time. */
    public record SourceChange(SourceTable table, Row row, long skewMillis) {}

    private final Map<List<Object>, Write> currentRows = new LinkedHashMap<>();

    public List<SourceChange> generateChanges(Tick tick) {
        List<SourceChange> changes = new ArrayList<>();
        if (tick.controlEvent() == ControlEvent.HEARTBEAT) {
            List.copyOf(currentRows.values()).forEach(write -> applyWrite(write, 0, changes));
        }
        tick.writes().forEach(write -> applyWrite(write, write.skewMillis(), changes));
        return changes;
    }

    private void applyWrite(Write write, long skewMillis, List<SourceChange> changes) {
        SourceTable table = write.table();
        BiConsumer<RowKind, Write> emitChange =
                (kind, rowWrite) ->
                        changes.add(
                                new SourceChange(
                                        table,
                                        Row.ofKind(kind, rowWrite.id(), rowWrite.k(), rowWrite.v()),
                                        skewMillis));
        if (table.isAppendOnly()) {
            currentRows.put(Arrays.asList(table, write.id(), write.k(), write.v()), write);
            emitChange.accept(RowKind.INSERT, write);
            return;
        }
        List<Object> key = List.of(table, write.id());
        Write previous = write.isDelete() ? currentRows.remove(key) : currentRows.put(key, write);
        if (previous != null && (write.isDelete() || table == SourceTable.CDC)) {
            emitChange.accept(write.isDelete() ? RowKind.DELETE : RowKind.UPDATE_BEFORE, previous);
        }
        if (!write.isDelete()) {
            emitChange.accept(previous == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, write);
        }
    }
}
