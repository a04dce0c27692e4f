// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.ResourceGuard;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.rocksdb.RocksDBException;

@Timeout(60)
class BackgroundWorkerTest {

    static final List<Throwable> FAILURES =
            List.of(
                    new RocksDBException("Writes have been stopped"),
                    new IllegalStateException("a bug"),
                    new OutOfMemoryError("Java heap space"));

    private final Queue<Runnable> queue = new ArrayDeque<>();
    private final ResourceGuard databaseGuard = new ResourceGuard();
    private final AtomicInteger runCount = new AtomicInteger();

    @ParameterizedTest
    @FieldSource("FAILURES")
    void runsNextTaskAfterFailure(Throwable failure) throws Exception {
        BackgroundWorker worker = new BackgroundWorker(Runnable::run, databaseGuard);

        worker.submitTask(() -> ExceptionUtils.rethrowException(failure));
        waitUntilReady(worker);
        worker.submitTask(runCount::incrementAndGet);

        assertThat(runCount).hasValue(1);
        assertThat(databaseGuard.getLeaseCount()).isZero();
    }

    @Test
    void holdsDatabaseOpenWhileTaskRuns() {
        BackgroundWorker worker = new BackgroundWorker(queue::add, databaseGuard);
        worker.submitTask(() -> runCount.set(databaseGuard.getLeaseCount()));
        assertThat(worker.isReady()).isFalse();

        queue.remove().run();

        assertThat(runCount).hasValue(1);
        assertThat(worker.isReady()).isTrue();
    }

    @Test
    void skipsQueuedTaskOnceDatabaseHasClosed() {
        new BackgroundWorker(queue::add, databaseGuard).submitTask(runCount::incrementAndGet);

        databaseGuard.close();
        queue.remove().run();

        assertThat(runCount).hasValue(0);
    }

    @Test
    void dropsTaskIfNoThreadStarts() throws Exception {
        BackgroundWorker worker =
                new BackgroundWorker(
                        task -> {
                            queue.add(task);
                            throw new OutOfMemoryError("unable to create native thread");
                        },
                        databaseGuard);

        worker.submitTask(runCount::incrementAndGet);
        waitUntilReady(worker);
        queue.remove().run();

        assertThat(runCount).hasValue(0);
    }

    private static void waitUntilReady(BackgroundWorker worker) throws InterruptedException {
        while (!worker.isReady()) {
            Thread.sleep(10);
        }
    }
}
