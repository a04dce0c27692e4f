// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CheckpointStorageFactory;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;

/**
 * Checkpoint storage that can block the creation of a snapshot's output stream, to simulate a slow
 * object store.
 */
final class SlowStorage extends JobManagerCheckpointStorage {
    private static final long serialVersionUID = 1L;
    private static volatile Delay delay;

    /**
     * Blocks the asynchronous phase of snapshots until it is closed. The tasks continue to process
     * rows.
     */
    static final class Delay implements AutoCloseable {
        final CompletableFuture<Void> reached = new CompletableFuture<>();
        private final CompletableFuture<Void> released = new CompletableFuture<>();

        @Override
        public void close() {
            released.complete(null);
        }
    }

    static Delay startDelay() {
        delay = new Delay();
        return delay;
    }

    /** The factory class for the option {@code execution.checkpointing.storage}. */
    public static final class Factory implements CheckpointStorageFactory<SlowStorage> {
        @Override
        public SlowStorage createFromConfig(ReadableConfig config, ClassLoader loader) {
            return new SlowStorage();
        }
    }

    @Override
    public SlowStorage configure(ReadableConfig config, ClassLoader loader) {
        return this;
    }

    @Override
    public CheckpointStorageAccess createCheckpointStorage(JobID jobId) throws IOException {
        return createDelayingProxy(
                CheckpointStorageAccess.class, super.createCheckpointStorage(jobId));
    }

    private static <T> T createDelayingProxy(Class<T> type, Object delegate) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> {
                            if (method.getName().equals("createCheckpointStateOutputStream")) {
                                awaitEndOfDelay();
                            }
                            Object result = method.invoke(delegate, arguments);
                            return method.getReturnType() == CheckpointStreamFactory.class
                                    ? createDelayingProxy(CheckpointStreamFactory.class, result)
                                    : result;
                        }));
    }

    private static void awaitEndOfDelay() {
        Delay current = delay;
        if (current != null && Thread.currentThread().getName().startsWith("AsyncOperations")) {
            current.reached.complete(null);
            current.released.join();
        }
    }
}
