// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.ResourceGuard;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingRunnable;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs maintenance tasks on one database, one at a time, on a process-wide thread pool.
 *
 * <p>Maintenance is optional, so a failure is logged and delays the next task, and never propagates
 * to the job. A task holds a lease on the database only while it runs, so a queued task cannot
 * delay cancellation.
 */
public final class BackgroundWorker {

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWorker.class);

    private static final long MIN_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Executor pool;
    private final ResourceGuard databaseGuard;

    // The task thread writes these fields only while running is false, and the pool only while it
    // is true.
    private long backoffNanos;
    private long retryAtNanos = System.nanoTime();
    private boolean hasWarned;

    private volatile boolean running;

    public BackgroundWorker(Executor pool, ResourceGuard databaseGuard) {
        this.pool = pool;
        this.databaseGuard = databaseGuard;
    }

    /** Returns a pool that leaves half the processors to the tasks, and has no thread when idle. */
    public static Executor createPool(String threadName) {
        int threadCount = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(
                        threadCount,
                        threadCount,
                        2,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new ExecutorThreadFactory.Builder()
                                .setPoolName(threadName)
                                // Flink's default handler would exit the process.
                                .setExceptionHandler(BackgroundWorker::logUncaughtFailure)
                                .build());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Returns true from {@link #submitTask} until the task has ended. */
    public boolean isRunning() {
        return running;
    }

    /** Returns true if no task is running, and the backoff after a failure has elapsed. */
    public boolean isReady() {
        return !running && System.nanoTime() - retryAtNanos >= 0;
    }

    /**
     * Submits {@code task}; the worker must be ready. The task's writes are visible once {@link
     * #isRunning} returns false.
     */
    public void submitTask(ThrowingRunnable<Exception> task) {
        running = true;
        // The pool may have queued the task although it failed to start a thread for it.
        AtomicBoolean isClaimed = new AtomicBoolean();
        try {
            pool.execute(() -> {
                if (isClaimed.compareAndSet(false, true)) {
                    runTask(task);
                }
            });
        } catch (OutOfMemoryError threadStartFailure) {
            if (isClaimed.compareAndSet(false, true)) {
                recordFailure(threadStartFailure);
                running = false;
            }
        }
    }

    private void runTask(ThrowingRunnable<Exception> task) {
        try (ResourceGuard.Lease lease = databaseGuard.acquireResource()) {
            task.run();
            backoffNanos = 0;
        } catch (Throwable failure) {
            recordFailure(failure);
        } finally {
            running = false;
        }
    }

    /**
     * Increases the backoff and logs {@code failure}. RocksDB rejects single calls in normal
     * operation, so only a persistent failure is logged as a warning.
     */
    private void recordFailure(Throwable failure) {
        backoffNanos = Math.min(MAX_BACKOFF_NANOS, MIN_BACKOFF_NANOS + 2 * backoffNanos);
        retryAtNanos = System.nanoTime() + backoffNanos;
        boolean isTransient =
                databaseGuard.isClosed()
                        || (failure instanceof RocksDBException
                                && backoffNanos < MAX_BACKOFF_NANOS);
        if (isTransient || hasWarned) {
            LOG.debug("A background RocksDB task failed and will be retried", failure);
        } else {
            hasWarned = true;
            LOG.warn("A background RocksDB task failed and will be retried", failure);
        }
    }

    private static void logUncaughtFailure(Thread thread, Throwable failure) {
        LOG.warn("Thread {} failed", thread.getName(), failure);
    }
}
