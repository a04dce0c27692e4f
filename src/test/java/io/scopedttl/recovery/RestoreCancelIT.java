// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.support.ClockedBackend;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Verifies that a cancel at the start of a migration or a conversion preserves the savepoint. The
 * operator starts its backend clock only after both, so the clock shows whether they completed.
 */
@Timeout(120)
class RestoreCancelIT {

    private static final String QUERY =
            "SELECT /*+ STATE_TTL('%s') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k";

    private final CompletableFuture<BackendClock> blockedClock = new CompletableFuture<>();

    /**
     * The unchanged retention is the control case: it needs no migration, so the backend clock
     * starts despite the cancel.
     */
    @ParameterizedTest
    @CsvSource({"HEAP, 2h, false", "ROCKSDB, 2h, false", "ROCKSDB, 1h, true"})
    void abortsKeyScanAndPreservesSavepoint(
            BackendType backend, String ttl, boolean expectsOpen, @TempDir Path savepoints)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).setOption("scoped-ttl.sample.enabled", "false")) {
            job.startQuery(QUERY.formatted("1h"))
                    .insertRow("ev", 1, "a", 1)
                    .stopWithSavepoint(savepoints);

            job.setBackendOpenListener(this::blockFirstReadUntilCancel)
                    .submitJob(QUERY.formatted(ttl));
            BackendClock clock = blockedClock.get();
            job.cancelJob();

            assertThat(clock.currentTimestamp() > EventTime.EARLIEST).isEqualTo(expectsOpen);
            job.setBackendOpenListener(any -> {}).startQuery(QUERY.formatted(ttl));
            assertThat(job.insertRow("ev", 1, "a", 2).collectTable()).containsExactly("a, 2");
        }
    }

    /** The cancel takes effect at the first entry, when the old state is already detached. */
    @ParameterizedTest
    @CsvSource({"HEAP, 0, 1h", "HEAP, 1h, 0", "ROCKSDB, 0, 1h", "ROCKSDB, 1h, 0"})
    void abortsConversionAndPreservesSavepoint(
            BackendType backend, String oldTtl, String newTtl, @TempDir Path savepoints)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.setOption("scoped-ttl.sample.enabled", "false")
                    .startQuery(QUERY.formatted(oldTtl))
                    .insertRow("ev", 1, "a", 1)
                    .stopWithSavepoint(savepoints);
            job.setBackendOpenListener(this::blockFirstReadUntilCancel)
                    .submitJob(QUERY.formatted(newTtl));
            BackendClock clock = blockedClock.get();
            job.cancelJob();
            assertThat(clock.currentTimestamp()).isEqualTo(EventTime.EARLIEST);

            job.setBackendOpenListener(any -> {}).startQuery(QUERY.formatted(newTtl));
            job.insertRow("ev", 1, "a", 1).insertRow("ev", 1, "a", 2);
            assertThat(job.collectTable()).containsExactly("a, 2");
        }
    }

    /**
     * Blocks the operator's first processing-time read, which occurs when it registers its states,
     * before the scan.
     */
    private void blockFirstReadUntilCancel(BackendClock clock) {
        TtlTimeProvider processingTimeProvider = clock.getProcessingTimeProvider();
        TtlTimeProvider blocking =
                () -> {
                    if (blockedClock.complete(clock)) {
                        waitForInterrupt();
                    }
                    return processingTimeProvider.currentTimestamp();
                };
        ClockedBackend.replaceProcessingTimeClock(clock, blocking);
    }

    private static void waitForInterrupt() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException cancelled) {
            // Native calls also ignore interrupts, so the scan must not depend on the interrupt
            // flag.
            return;
        }
    }
}
