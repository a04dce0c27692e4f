// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock of RocksDB's compaction filter is never ahead of the operator's clock. */
@Timeout(120)
class BackendClockIT {

    private static final String QUERY =
            "SELECT /*+ STATE_TTL('1h'%s) */ k, COUNT(*) FROM ev GROUP BY k";

    private final List<Long> timesAtOpen = new CopyOnWriteArrayList<>();
    private volatile BackendClock filterClock;

    @AutoClose
    private final ClockedJob job =
            new ClockedJob(BackendType.ROCKSDB)
                    .withEventTime()
                    .setBackendOpenListener(clock -> {
                        filterClock = clock;
                        timesAtOpen.add(clock.currentTimestamp());
                    });

    @TempDir Path savepoints;

    @ParameterizedTest
    @ValueSource(strings = {"", ", EVENT_TIME"})
    void doesNotAdvanceWhileDatabaseOpensOrCloses(String option) throws Exception {
        job.startQuery(QUERY.formatted(option)).insertRow("ev", 1, "a", 1);
        job.setEventTime(ZERO).sendWatermark().drainAndAdvanceClock(ZERO);
        long lastTime = waitForFilterTimeAfter(EventTime.EARLIEST);

        job.stopWithSavepoint(savepoints).drainAndAdvanceClock(ofHours(5));
        assertThat(filterClock.currentTimestamp()).isEqualTo(lastTime);

        job.startQuery(QUERY.formatted(option));
        assertThat(timesAtOpen).containsExactly(EventTime.EARLIEST, EventTime.EARLIEST);
    }

    /** A compaction must not drop entries from the database while the snapshot reads it. */
    @ParameterizedTest
    @ValueSource(strings = {"", ", EVENT_TIME"})
    void staysAtStartOfRunningSnapshot(String option) throws Exception {
        job.setOption("execution.checkpointing.storage", SlowStorage.Factory.class.getName())
                .startQuery(QUERY.formatted(option))
                .insertRow("ev", 1, "a", 1);
        job.setEventTime(ZERO).sendWatermark().drainAndAdvanceClock(ZERO);
        long snapshotTime = waitForFilterTimeAfter(EventTime.EARLIEST);

        Future<Path> savepoint;
        try (SlowStorage.Delay delay = SlowStorage.startDelay()) {
            job.insertRow("ev", 1, "b", 1).awaitChange("+I[b, 1]");
            savepoint = job.triggerSavepoint(savepoints);
            delay.reached.get();
            job.insertRow("ev", 1, "c", 1).awaitChange("+I[c, 1]");
            job.advanceClock(ofHours(2)).setEventTime(ofHours(2)).sendWatermark();
            // The cleanup timer fires once a second.
            Thread.sleep(2500);
            assertThat(filterClock.currentTimestamp()).isEqualTo(snapshotTime);
        }
        savepoint.get();

        assertThat(waitForFilterTimeAfter(snapshotTime))
                .isEqualTo(snapshotTime + ofHours(2).toMillis());
    }

    private long waitForFilterTimeAfter(long time) throws InterruptedException {
        while (filterClock.currentTimestamp() <= time) {
            Thread.sleep(10);
        }
        return filterClock.currentTimestamp();
    }
}
