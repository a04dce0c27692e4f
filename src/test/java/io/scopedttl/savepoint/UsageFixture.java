// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.usage.OperatorStateStats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** A value of the {@code usage} gauge, which {@code advise} reads from a job with an older jar. */
record UsageFixture(Path file) implements StoredFixture {
    @Override
    public Map<String, Executable> createChecks(Path tempDirectory) {
        return Map.of("usage, read completely", this::assertUsageIsReadCompletely);
    }

    private void assertUsageIsReadCompletely() throws IOException {
        String saved = Files.readString(file);
        OperatorStateStats usage = OperatorStateStats.fromJson(saved);

        assertThat(JsonValues.flattenJson(usage.toJson()))
                .containsAllEntriesOf(JsonValues.flattenJson(saved));
        assertThat(usage.counted).isTrue();
        assertThat(usage.parts.get(0).returnedAfterExpiry).isEqualTo(1);
    }

    @Override
    public void writeIfMissing(Path tempDirectory) throws Exception {
        if (Files.exists(file)) {
            return;
        }
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startQuery("SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k");
            new StepInterpreter(job)
                    .executeLine("ev +I 1,a,7 2,b,7; wait 50m; ev +I 3,a,8; wait 41m; ev +I 4,b,7");
            Files.writeString(file, job.getStateStats().get(0).toJson() + "\n");
        }
    }

    @Override
    public String toString() {
        return "usage";
    }
}
