// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** An append-only log of rows in this JVM, which stands in for a Kafka topic with one partition. */
public final class InMemoryTopic {
    private final List<Row> rows = new ArrayList<>();
    private CompletableFuture<Void> nextAppend = new CompletableFuture<>();

    public synchronized void appendRow(Row row) {
        rows.add(row);
        nextAppend.complete(null);
        nextAppend = new CompletableFuture<>();
    }

    public synchronized List<Row> getRows() {
        return List.copyOf(rows);
    }

    /** Returns the last row of each key that is not deleted. The key is the first columns. */
    public List<Row> getCompactedRows(int keyColumnCount) {
        int[] keyIndexes = IntStream.range(0, keyColumnCount).toArray();
        Map<Row, Row> rowsByKey = new LinkedHashMap<>();
        for (Row change : getRows()) {
            Row row =
                    Row.of(
                            IntStream.range(0, change.getArity())
                                    .mapToObj(change::getField)
                                    .toArray());
            Row key = Row.project(row, keyIndexes);
            if (change.getKind() == RowKind.DELETE) {
                rowsByKey.remove(key);
            } else {
                rowsByKey.put(key, row);
            }
        }
        return List.copyOf(rowsByKey.values());
    }

    /** Returns the row at {@code offset}, or null at the end of the topic. */
    synchronized Row findRow(int offset) {
        return offset < rows.size() ? rows.get(offset) : null;
    }

    /** Returns a future that completes when the topic has a row at {@code offset}. */
    synchronized CompletableFuture<Void> getAvailabilityFuture(int offset) {
        return offset < rows.size() ? CompletableFuture.completedFuture(null) : nextAppend;
    }
}
