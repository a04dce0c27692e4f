// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.Scenario.JobRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.function.Executable;

/**
 * The savepoints and compiled plan of one scenario, written in an earlier format on the current
 * Flink version.
 */
record SavepointFixture(Scenario scenario, Path directory) implements StoredFixture {
    private static final String PLAN_FILE = "plan.json";
    private static final String SQL_SAVEPOINT_FILE = "sql.savepoint";
    private static final String PLAN_SAVEPOINT_FILE = "plan.savepoint";

    @Override
    public Map<String, Executable> createChecks(Path tempDirectory) {
        Map<String, Executable> checks = new LinkedHashMap<>();
        for (BackendType backend : BackendType.values()) {
            checks.put(
                    scenario + ", restored on " + backend,
                    () -> restoreSql(backend, tempDirectory));
        }
        if (hasPlan()) {
            checks.put(scenario + ", its plan from the start", this::runPlan);
            checks.put(scenario + ", its plan restored", this::restorePlan);
        }
        return checks;
    }

    private void restoreSql(BackendType backend, Path tempDirectory) throws Exception {
        scenario.executeRunsFrom(
                1, createJobAtSavepoint(SQL_SAVEPOINT_FILE, backend), tempDirectory);
    }

    private void runPlan() throws Exception {
        try (ClockedJob job = scenario.createJob(BackendType.ROCKSDB).startPlan(readPlan())) {
            getRunBeforeSavepoint().executeSteps(job);
        }
    }

    private void restorePlan() throws Exception {
        try (ClockedJob job = createJobAtSavepoint(PLAN_SAVEPOINT_FILE, BackendType.HEAP)) {
            getRunAfterSavepoint().executeSteps(job.startPlan(readPlan()));
        }
    }

    private ClockedJob createJobAtSavepoint(String name, BackendType backend) throws Exception {
        ClockedJob job = scenario.createJob(backend).resetToSavepoint(directory.resolve(name));
        getRunBeforeSavepoint().fastForwardJob(job);
        return job;
    }

    @Override
    public void writeIfMissing(Path tempDirectory) throws Exception {
        if (Files.exists(directory)) {
            return;
        }
        Files.createDirectories(directory);
        try (ClockedJob job = scenario.createJob(BackendType.HEAP)) {
            writeSavepoint(
                    job.startQuery(getRunBeforeSavepoint()::createQuery),
                    SQL_SAVEPOINT_FILE,
                    tempDirectory);
        }
        if (hasPlan()) {
            try (ClockedJob job = scenario.createJob(BackendType.ROCKSDB)) {
                String json = job.compilePlan(getRunBeforeSavepoint()::createQuery);
                Files.writeString(
                        directory.resolve(PLAN_FILE), new ObjectMapper().readTree(json) + "\n");
                writeSavepoint(job.startPlan(readPlan()), PLAN_SAVEPOINT_FILE, tempDirectory);
            }
        }
    }

    /**
     * Runs the first steps and stores a savepoint. Without a checkpoint directory, all state is in
     * the {@code _metadata} file.
     */
    private void writeSavepoint(ClockedJob job, String name, Path tempDirectory) throws Exception {
        getRunBeforeSavepoint().executeSteps(job);
        Path savepoint =
                job.drainAndAdvanceClock(Duration.ZERO).triggerSavepoint(tempDirectory).get();
        Files.copy(savepoint.resolve("_metadata"), directory.resolve(name));
    }

    /** Returns false if the scenario changes its SQL, which a compiled plan cannot reflect. */
    private boolean hasPlan() {
        return getRunBeforeSavepoint().sql().equals(getRunAfterSavepoint().sql());
    }

    private String readPlan() throws Exception {
        return Files.readString(directory.resolve(PLAN_FILE));
    }

    private JobRun getRunBeforeSavepoint() {
        return scenario.parseRuns().get(0);
    }

    private JobRun getRunAfterSavepoint() {
        return scenario.parseRuns().get(1);
    }

    @Override
    public String toString() {
        return scenario.name();
    }
}
