// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.util.TimeUtils;

/**
 * An index with one entry per primary key that a sink maintains itself. A table option sets its
 * retention; hints and {@code table.exec.state.ttl} do not.
 */
public final class SinkIndex {
    private static final Set<String> HUDI_INDEXED_OPERATIONS =
            Set.of("upsert", "upsert_prepped", "delete");

    private final String ttlOptionKey;
    private final Retention retention;

    private SinkIndex(
            TableDefinition table, String ttlOptionKey, Function<String, Long> millisParser) {
        this.ttlOptionKey = ttlOptionKey;
        try {
            retention = Retention.ofMillis(millisParser.apply(table.getOption(ttlOptionKey, "0")));
        } catch (IllegalArgumentException e) {
            // The cause is omitted, because its message contains the option's value.
            throw new IllegalArgumentException(
                    "The table option '" + ttlOptionKey + "' has an invalid value");
        }
    }

    /** Hudi stores the file of each record key in keyed state. Its TTL is a number of days. */
    static Optional<SinkIndex> findHudiIndex(TableDefinition table) {
        String indexType = table.getOption("index.type", "flink_state");
        if (indexType.equals("bucket")
                || indexType.endsWith("record_level_index")
                || !HUDI_INDEXED_OPERATIONS.contains(
                        table.getOption("write.operation", "upsert"))) {
            return Optional.empty();
        }
        return Optional.of(
                new SinkIndex(
                        table,
                        "index.state.ttl",
                        days -> (long) (Double.parseDouble(days) * Duration.ofDays(1).toMillis())));
    }

    /** With dynamic buckets, Paimon stores the partition of each key on the local disk. */
    static Optional<SinkIndex> findPaimonIndex(TableDefinition table) {
        if (!table.hasCrossPartitionUpdates() || !table.getOption("bucket", "-1").equals("-1")) {
            return Optional.empty();
        }
        return Optional.of(
                new SinkIndex(
                        table,
                        "cross-partition-upsert.index-ttl",
                        duration -> TimeUtils.parseDuration(duration).toMillis()));
    }

    public String getTtlOptionKey() {
        return ttlOptionKey;
    }

    public Retention getRetention() {
        return retention;
    }
}
