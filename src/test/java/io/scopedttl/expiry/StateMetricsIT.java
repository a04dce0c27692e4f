// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TableEnvironments;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies that hinted operators also report Flink's state latency and size metrics. */
class StateMetricsIT {
    private static final String QUERY = "SELECT %s k, COUNT(DISTINCT v) FROM ev GROUP BY k";

    @ParameterizedTest
    @CsvSource({"HEAP, ''", "HEAP, /*+ STATE_TTL('1h') */", "ROCKSDB, /*+ STATE_TTL('1h') */"})
    void registersLatencyAndSizeMetricsForEachState(BackendType backend, String hint)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).setOption(TableEnvironments.JOB_TTL, "1h")) {
            for (String optionPrefix : List.of("state.latency-track.", "state.size-track.")) {
                job.setOption(optionPrefix + "keyed-state-enabled", "true");
            }
            job.startQuery(QUERY.formatted(hint))
                    .insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 2, "a", 2);

            // Flink registers each metric when it records the first sample.
            assertThat(job.getStateMetricNames())
                    .contains(
                            "accState.valueStateGetLatency",
                            "accState.valueStateUpdateLatency",
                            "accState.valueStateUpdateValueSize",
                            "distinctAcc_0.mapStatePutLatency",
                            "distinctAcc_0.mapStatePutValueSize");
        }
    }
}
