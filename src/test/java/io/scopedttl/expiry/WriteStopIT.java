// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/** RocksDB rejects a flush while it has stopped all writes. That must not fail the job. */
@Timeout(120)
class WriteStopIT {

    @Test
    void survivesFlushThatIsDueDuringWriteStop(
            @TempDir Path checkpoints, @TempDir Path otherDirectory) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB)) {
            job.setOption("execution.checkpointing.dir", checkpoints.toUri().toString())
                    .setOption("execution.checkpointing.incremental", "true")
                    .setOption(
                            "state.backend.rocksdb.options-factory",
                            WriteStopOptionsFactory.class.getName())
                    .startQuery("SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) FROM ev GROUP BY k");

            // Each checkpoint adds a file, which RocksDB cannot compact while its compaction thread
            // is occupied.
            try (CompactingDatabase _ = new CompactingDatabase(otherDirectory)) {
                job.insertRow("ev", 0, "a", 0)
                        .drainAndAdvanceClock(ZERO)
                        .insertRow("ev", 0, "a", 0)
                        .drainAndAdvanceClock(ofHours(2));
                // The cleanup timer fires once a second.
                Thread.sleep(2500);
            }

            assertThat(job.insertRow("ev", 0, "a", 0).collectTable())
                    .containsExactly("a, 1", "a, 2");
        }
    }

    /** Stops writes as soon as a state has two files in level 0. */
    public static final class WriteStopOptionsFactory implements RocksDBOptionsFactory {
        private static final long serialVersionUID = 1L;

        @Override
        public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
            return options;
        }

        @Override
        public ColumnFamilyOptions createColumnOptions(
                ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
            return options.setLevel0FileNumCompactionTrigger(2)
                    .setLevel0SlowdownWritesTrigger(2)
                    .setLevel0StopWritesTrigger(2);
        }
    }
}
