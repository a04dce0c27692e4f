// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import com.sun.management.ThreadMXBean;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.operations.ModifyOperation;
import picocli.CommandLine.Command;

/** Times planning, from SQL text to Flink's transformations, against stock Flink's. */
@Command(name = "planning", description = "Time and memory of planning, as ratios to stock Flink.")
final class PlanningBenchmark implements Runnable {
    private static final ThreadMXBean THREAD_MX_BEAN =
            (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** About ten operators: a deduplication under an aggregate under a join. */
    private static final String BRANCH_SQL =
            """
            SELECT /*+ STATE_TTL('%1$dh') */ c.visitor, c.n + v.age FROM (
              SELECT /*+ STATE_TTL('3d') */ visitor, COUNT(*) n FROM (
                SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) rn
                FROM clicks WHERE page <> %1$d)
              WHERE rn = 1 GROUP BY visitor) c
            JOIN visitors v ON c.visitor = v.id\
            """;

    record Job(String name, List<String> views, List<String> inserts, int rounds) {}

    private record PlannerVariant(
            Supplier<TableEnvironment> environment, UnaryOperator<String> sqlTransform) {}

    private static final List<PlannerVariant> VARIANTS =
            List.of(
                    new PlannerVariant(TableEnvironments::createBaseline, SqlScripts::removeHints),
                    new PlannerVariant(
                            TableEnvironments::createWithPlugin, SqlScripts::removeHints),
                    new PlannerVariant(TableEnvironments::createWithPlugin, sql -> sql));

    @Override
    public void run() {
        List<Job> jobs =
                List.of(
                        createUnionJob(1, 150),
                        createUnionJob(10, 24),
                        createUnionJob(100, 6),
                        createSharedViewJob(9));
        measureJob(createUnionJob(3, 60));
        System.out.println(
                "| Job | Stock | Time, no hints | Time, hints | Memory, no hints | Memory, hints |");
        System.out.println("|---|---|---|---|---|---|");
        for (Job job : jobs) {
            List<double[][]> rounds = measureJob(job);
            System.out.printf(
                    "| %s | %.0f ms | %.2f | %.2f | %.2f | %.2f |%n",
                    job.name,
                    Statistics.computeMedian(
                            rounds.stream().mapToDouble(round -> round[0][0] / 1e6)),
                    computeMedianRatio(rounds, 1, 0),
                    computeMedianRatio(rounds, 2, 0),
                    computeMedianRatio(rounds, 1, 1),
                    computeMedianRatio(rounds, 2, 1));
        }
    }

    private static double computeMedianRatio(
            List<double[][]> rounds, int variant, int metricIndex) {
        return Statistics.computeMedian(
                rounds.stream().mapToDouble(r -> r[variant][metricIndex] / r[0][metricIndex]));
    }

    private static Job createUnionJob(int branchCount, int rounds) {
        String query =
                IntStream.rangeClosed(1, branchCount)
                        .mapToObj(BRANCH_SQL::formatted)
                        .collect(Collectors.joining(" UNION ALL "));
        return new Job(
                branchCount * 10 + " operators",
                List.of(),
                List.of("INSERT INTO out1 " + query),
                rounds);
    }

    static Job createSharedViewJob(int rounds) {
        String insert =
                "INSERT INTO out1 SELECT /*+ STATE_TTL('%1$dh') */ MOD(k, %1$d), MAX(v) FROM shared GROUP BY MOD(k, %1$d)";
        return new Job(
                "A view read by 50 inserts",
                List.of("CREATE VIEW shared (k, v) AS " + BRANCH_SQL.formatted(1)),
                IntStream.rangeClosed(2, 51).mapToObj(insert::formatted).toList(),
                rounds);
    }

    /**
     * Returns the CPU time and allocated bytes for each round and variant. The order of the
     * variants rotates each round.
     */
    private static List<double[][]> measureJob(Job job) {
        List<double[][]> rounds = new ArrayList<>();
        for (int round = 0; round < job.rounds; round++) {
            double[][] measurements = new double[VARIANTS.size()][];
            for (int offset = 0; offset < VARIANTS.size(); offset++) {
                int variant = (round + offset) % VARIANTS.size();
                measurements[variant] = measurePlanning(job, VARIANTS.get(variant));
            }
            rounds.add(measurements);
        }
        return rounds;
    }

    private static double[] measurePlanning(Job job, PlannerVariant variant) {
        TableEnvironment env = variant.environment.get();
        job.views.stream().map(variant.sqlTransform).forEach(env::executeSql);
        List<String> inserts = job.inserts.stream().map(variant.sqlTransform).toList();
        long startCpuNanos = THREAD_MX_BEAN.getCurrentThreadCpuTime();
        long startAllocatedBytes = THREAD_MX_BEAN.getCurrentThreadAllocatedBytes();
        TableEnvironmentImpl internal = (TableEnvironmentImpl) env;
        internal.getPlanner()
                .translate(
                        inserts.stream()
                                .map(sql ->
                                        (ModifyOperation) internal.getParser().parse(sql).get(0))
                                .toList());

        return new double[] {
            THREAD_MX_BEAN.getCurrentThreadCpuTime() - startCpuNanos,
            THREAD_MX_BEAN.getCurrentThreadAllocatedBytes() - startAllocatedBytes
        };
    }
}
