// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the deserialized state of a retracting Top-N on RocksDB, with many sort keys and ties. */
@Timeout(120)
class TopNCacheIT {
    private static final List<String> PARTITIONS = List.of("a", "b", "c");
    private static final int SORT_KEY_COUNT = 40;
    private static final int LAST_RANK = 12;

    @TempDir Path directory;
    @AutoClose private final ClockedJob job = new ClockedJob(BackendType.ROCKSDB);
    private final Random random = new Random(1);

    /** In their order of arrival, which is their order among ties. */
    private final List<InputRow> liveRows = new ArrayList<>();

    private int lastId;

    private record InputRow(int id, String k, int v) {}

    /** Flink emits the stored rows themselves if {@code firstRank} is above 1. */
    @ParameterizedTest
    @CsvSource({"0, 1", "20kb, 3", "64mb, 1", "64mb, 3"})
    void keepsRanksAcrossEvictionsAndSavepoint(String cacheSize, int firstRank) throws Exception {
        String query =
                """
                SELECT id FROM (SELECT /*+ STATE_TTL('0') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) rn FROM cdc)
                WHERE rn BETWEEN %d AND %d\
                """
                        .formatted(firstRank, LAST_RANK);
        job.setOption("scoped-ttl.rocksdb.cache-size", cacheSize).startQuery(query);
        sendChanges(900, 70);
        assertThat(job.collectTable()).isEqualTo(computeTable(firstRank));

        job.stopWithSavepoint(directory).startQuery(query);
        while (liveRows.size() > LAST_RANK) {
            sendChanges(100, 20);
            assertThat(job.collectTable()).isEqualTo(computeTable(firstRank));
        }
    }

    private void sendChanges(int changeCount, int insertPercent) {
        for (int i = 0; i < changeCount; i++) {
            if (liveRows.isEmpty() || random.nextInt(100) < insertPercent) {
                liveRows.add(
                        new InputRow(
                                ++lastId,
                                PARTITIONS.get(random.nextInt(PARTITIONS.size())),
                                random.nextInt(SORT_KEY_COUNT)));
                sendRow(RowKind.INSERT, liveRows.getLast());
            } else {
                sendRow(RowKind.DELETE, liveRows.remove(random.nextInt(liveRows.size())));
            }
        }
    }

    private void sendRow(RowKind kind, InputRow row) {
        job.sendRow(kind, "cdc", row.id, row.k, row.v);
    }

    private List<String> computeTable(int firstRank) {
        return PARTITIONS.stream()
                .flatMap(partition -> sortPartition(partition).limit(LAST_RANK).skip(firstRank - 1))
                .map(row -> String.valueOf(row.id))
                .sorted()
                .toList();
    }

    private Stream<InputRow> sortPartition(String partition) {
        return liveRows.stream()
                .filter(row -> row.k.equals(partition))
                .sorted(Comparator.comparingInt(InputRow::v));
    }
}
