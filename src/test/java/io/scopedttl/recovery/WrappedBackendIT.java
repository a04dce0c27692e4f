// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that a wrapped keyed state backend is either unwrapped for cleanup or rejected. */
@Timeout(120)
class WrappedBackendIT {

    private static final String QUERY = "SELECT %s k, COUNT(*) FROM ev GROUP BY k";
    private static final String HINT = "/*+ STATE_TTL('1h') */";

    /** Flink wraps the backend of a job that restores a checkpoint of the changelog backend. */
    @ParameterizedTest
    @EnumSource
    void freesExpiredStateAfterDisablingChangelog(BackendType backend, @TempDir Path checkpoints)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.withRetainedCheckpoints(checkpoints)
                    .setOption("execution.checkpointing.incremental", "true")
                    .setOption("table.exec.state.ttl", "1h")
                    .setOption("state.changelog.enabled", "true")
                    .startQuery(QUERY.formatted(""))
                    .insertRow("ev", 0, "restored", 0)
                    .drainAndAdvanceClock(Duration.ZERO)
                    .stopWithCheckpoint();

            job.setOption("state.changelog.enabled", "false").startQuery(QUERY.formatted(HINT));
            assertThat(job.insertRow("ev", 0, "restored", 0).collectTable())
                    .containsExactly("restored, 2");
            for (int id = 0; id < 60_000; id++) {
                job.insertRow("ev", id, Long.toHexString(id * 0x9E3779B97F4A7C15L), 0);
            }
            long peakBytes = job.getStateSizeBytes();
            job.drainAndAdvanceClock(ofMinutes(90)).awaitStateSizeBelow(0.05 * peakBytes);
        }
    }

    @Test
    void rejectsUnknownBackendUnlessRuntimeIsDisabled() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.setOption("state.backend.type", UnknownBackend.class.getName());

            assertThatThrownBy(() -> job.startQuery(QUERY.formatted(HINT)))
                    .hasStackTraceContaining("which is not hashmap, rocksdb or forst")
                    .hasStackTraceContaining("'scoped-ttl.runtime.enabled' = 'false'");

            job.setOption("scoped-ttl.runtime.enabled", "false").startQuery(QUERY.formatted(HINT));
            assertThat(job.insertRow("ev", 0, "a", 0).collectTable()).containsExactly("a, 1");
        }
    }

    /** Wraps the heap backend in a proxy class that is not Flink's. */
    public static final class UnknownBackend
            implements StateBackend, StateBackendFactory<UnknownBackend> {
        private static final long serialVersionUID = 1L;

        @Override
        public UnknownBackend createFromConfig(ReadableConfig config, ClassLoader loader) {
            return this;
        }

        @Override
        @SuppressWarnings("unchecked")
        public <K> CheckpointableKeyedStateBackend<K> createKeyedStateBackend(
                KeyedStateBackendParameters<K> parameters) throws Exception {
            Object delegate = new HashMapStateBackend().createKeyedStateBackend(parameters);
            return (CheckpointableKeyedStateBackend<K>)
                    Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {CheckpointableKeyedStateBackend.class},
                            (proxy, method, arguments) -> method.invoke(delegate, arguments));
        }

        @Override
        public OperatorStateBackend createOperatorStateBackend(
                OperatorStateBackendParameters parameters) throws Exception {
            return new HashMapStateBackend().createOperatorStateBackend(parameters);
        }
    }
}
