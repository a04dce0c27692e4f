// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.faults.Scenario.Branch;
import io.scopedttl.faults.Scenario.Deployment;
import io.scopedttl.faults.Scenario.Fault;
import io.scopedttl.faults.Scenario.FaultKind;
import io.scopedttl.support.SeededRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Generates the scenario of a seed. Stock Flink must pass each one within the same heap. */
final class ScenarioGenerator {
    private static final long MIN_START_MILLIS =
            Instant.parse("2001-01-01T00:00:00Z").toEpochMilli();

    /** Limits the heap that each of Flink's own buffers takes, as they count rows and not bytes. */
    private static final int MAX_BUFFER_BYTES = 2 << 20;

    private final SeededRandom random;
    private final boolean isRocksDb;
    private final boolean isEventTime;
    private final boolean isUnaligned;
    private final boolean isRescaled;

    private ScenarioGenerator(long seed) {
        random = new SeededRandom(seed);
        isRocksDb = random.nextBoolean(75);
        isEventTime = random.nextBoolean(65);
        isUnaligned = random.nextBoolean(40);
        isRescaled = random.nextBoolean(50);
    }

    static Scenario generateScenario(long seed, boolean isHinted) {
        return new ScenarioGenerator(seed).buildScenario(isHinted);
    }

    private Scenario buildScenario(boolean isHinted) {
        Workload workload = generateWorkload(isHinted && isEventTime && isOrderPreserved());
        Deployment deployment = new Deployment(drawParallelism(), 1);
        // A slow sink takes about two seconds for the whole input.
        int sinkDelayMicros = random.nextBoolean(25) ? 2_000_000 / workload.rowCount() : 0;
        return new Scenario(
                isHinted,
                isEventTime,
                workload,
                generateBranches(workload, isHinted),
                random.chooseOne(4, 8, 16, 64, 256),
                sinkDelayMicros,
                generateOptions(workload),
                deployment,
                generateFaults(workload.rowCount(), deployment));
    }

    /**
     * Returns false if the scenario rescales from an unaligned checkpoint. That delays watermarks
     * while in-flight rows are replayed, which breaks probe keys, and may reorder the rows between
     * two parallel operators, which breaks retractions.
     */
    private boolean isOrderPreserved() {
        return !(isUnaligned && isRescaled);
    }

    private Workload generateWorkload(boolean hasProbeKeys) {
        int payloadLength =
                isRocksDb
                        ? random.chooseOne(8, 200, 4 << 10, 32 << 10, 128 << 10, 256 << 10, 1 << 20)
                        : random.chooseOne(8, 200, 4 << 10, 32 << 10);
        int inputBytes = (isRocksDb ? random.chooseOne(24, 64, 128) : 8) << 20;
        int rowCount = Math.clamp(inputBytes / payloadLength, 96, 12_000);
        return new Workload(
                rowCount,
                Math.max(Workload.MIN_ROWS_PER_TTL, rowCount / random.chooseOne(1, 2, 8, 20, 100)),
                random.chooseOne(2, 3, 4),
                payloadLength,
                hasProbeKeys,
                MIN_START_MILLIS + random.nextLong(Duration.ofDays(20 * 365).toMillis()),
                random.chooseOne(10, 5000, 60_000));
    }

    private List<Branch> generateBranches(Workload workload, boolean isHinted) {
        List<Query> candidates = new ArrayList<>(List.of(Query.values()));
        candidates.removeAll(List.of(Query.REFRESHED_JOIN, Query.RETRACTED));
        candidates.add(Query.AGGREGATE);
        if (!isOrderPreserved()) {
            candidates.remove(Query.NESTED_AGGREGATE);
        }
        List<Branch> branches = new ArrayList<>();
        int branchCount = random.nextInt(1, workload.payloadLength() < 1 << 20 ? 4 : 3);
        while (branches.size() < branchCount) {
            Query query = candidates.remove(random.nextInt(candidates.size()));
            if (isEventTime) {
                branches.add(new Branch(query, workload.getTtlMillis(), false));
            } else if (query != Query.NESTED_AGGREGATE && random.nextBoolean(60)) {
                branches.add(new Branch(query, random.chooseOne(50, 200, 1000), true));
            } else {
                branches.add(new Branch(query, Duration.ofDays(1).toMillis(), false));
            }
        }
        // Refresh records are in flight at these checkpoints.
        if (isEventTime && isUnaligned && isOrderPreserved()) {
            branches.add(new Branch(Query.REFRESHED_JOIN, workload.getTtlMillis(), false));
        }
        if (isHinted && isEventTime && isOrderPreserved() && workload.payloadLength() < 1 << 18) {
            branches.add(new Branch(Query.RETRACTED, workload.getTtlMillis(), false));
        }
        return branches;
    }

    private Map<String, String> generateOptions(Workload workload) {
        Map<String, String> options = new TreeMap<>();
        options.put("state.backend.type", isRocksDb ? "rocksdb" : "hashmap");
        options.put("execution.checkpointing.unaligned.enabled", String.valueOf(isUnaligned));
        options.put(
                "execution.checkpointing.interval",
                random.chooseOne("300 ms", "1 s", "1 d", "1 d"));
        if (isRocksDb) {
            options.put(
                    "execution.checkpointing.incremental", String.valueOf(random.nextBoolean(75)));
            if (random.nextBoolean(30)) {
                options.put("scoped-ttl.rocksdb.cache-size", random.chooseOne("8 kb", "1 mb"));
            }
            if (random.nextBoolean(30)) {
                options.put(
                        "state.backend.rocksdb.writebuffer.size",
                        random.chooseOne("128 kb", "2 mb"));
            }
        }
        int maxBufferedRows = Math.clamp(MAX_BUFFER_BYTES / workload.payloadLength(), 3, 1000);
        options.put("table.exec.rank.topn-cache-size", String.valueOf(maxBufferedRows));
        if (random.nextBoolean(35)) {
            options.put("table.exec.mini-batch.enabled", "true");
            options.put("table.exec.mini-batch.allow-latency", random.chooseOne("20 ms", "500 ms"));
            options.put("table.exec.mini-batch.size", String.valueOf(maxBufferedRows));
        }
        return options;
    }

    /**
     * Generates the fault schedule from a few repeated fault kinds. This reaches states that a
     * uniform distribution rarely does, such as a restore from each of a series of checkpoints.
     */
    private List<Fault> generateFaults(int rowCount, Deployment firstDeployment) {
        List<FaultKind> kinds =
                Stream.generate(() -> random.chooseOne(FaultKind.values()))
                        .limit(random.chooseOne(1, 2, 3, 6))
                        .toList();
        int checkpointPercent = random.chooseOne(40, 70, 100);
        List<Fault> faults = new ArrayList<>();
        Deployment deployment = firstDeployment;
        int faultCount = random.nextInt(4, 11);
        IntStream rowIndexes =
                IntStream.generate(() -> random.nextInt(1, rowCount)).limit(faultCount);
        for (int rowIndex : rowIndexes.sorted().toArray()) {
            if (random.nextBoolean(checkpointPercent)) {
                faults.add(new Fault(FaultKind.CHECKPOINT, rowIndex, 0, deployment));
            }
            FaultKind kind = random.chooseElement(kinds);
            if (kind.isResubmission()) {
                deployment = generateNextDeployment(deployment);
            }
            faults.add(new Fault(kind, rowIndex, random.chooseOne(0, 5, 20, 60, 200), deployment));
        }
        return faults;
    }

    private Deployment generateNextDeployment(Deployment previous) {
        return new Deployment(
                isRescaled ? drawParallelism() : previous.parallelism(),
                random.nextBoolean(40) ? 3 - previous.ttlFactor() : previous.ttlFactor());
    }

    private int drawParallelism() {
        return random.chooseOne(1, 1, 2, 3, FaultCluster.SLOT_COUNT);
    }
}
