// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.ScriptPlanner;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;

/** Times the report of a script against stock Flink's EXPLAIN of the same SQL without hints. */
@Command(name = "explain", description = "Time of a large script's report, as a ratio to EXPLAIN.")
final class ExplainBenchmark implements Callable<Integer> {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 7;
    private static final int NESTED_VIEW_COUNT = 200;

    @Override
    public Integer call() throws IOException {
        PlanningBenchmark.Job job = PlanningBenchmark.createSharedViewJob(ROUNDS);
        String inserts = String.join(";\n", job.inserts()) + ";\n";
        List<String> statementSet = List.of("STATEMENT SET BEGIN\n" + inserts + "END");
        System.out.println("| Inserts | Stock EXPLAIN | Report |\n|---|---|---|");
        compareWithExplain("50 in one statement set", job.views(), statementSet, "EXECUTE ");
        compareWithExplain("50, each a job", job.views(), job.inserts(), "");
        compareWithExplain(
                "One over 200 nested views",
                createNestedViews(),
                List.of("INSERT INTO out1 SELECT * FROM v" + NESTED_VIEW_COUNT),
                "");
        return 0;
    }

    /**
     * Returns a chain of CREATE VIEW statements. Every fourth view has an aggregate, and every
     * eighth a hint.
     */
    private static List<String> createNestedViews() {
        List<String> views =
                new ArrayList<>(List.of("CREATE VIEW v0 AS SELECT visitor k, id v FROM clicks"));
        for (int i = 1; i <= NESTED_VIEW_COUNT; i++) {
            String query =
                    i % 4 == 0
                            ? "%3$s v k, MAX(k) + %1$d v FROM v%2$d GROUP BY v"
                            : "k, v FROM v%2$d WHERE v <> %1$d";
            views.add(
                    ("CREATE VIEW v%1$d AS SELECT " + query)
                            .formatted(i, i - 1, i % 8 == 0 ? "/*+ STATE_TTL('1h') */" : ""));
        }
        return views;
    }

    private static void compareWithExplain(
            String name, List<String> views, List<String> jobs, String statementPrefix)
            throws IOException {
        StringBuilder script = new StringBuilder(SqlScripts.readResource("/schema.sql"));
        views.forEach(view -> script.append(view).append(";\n"));
        jobs.forEach(job -> script.append(statementPrefix).append(job).append(";\n"));
        Path file = Files.writeString(Files.createTempFile("explain", ".sql"), script);
        List<String> plainViews = views.stream().map(SqlScripts::removeHints).toList();
        List<String> plainJobs = jobs.stream().map(SqlScripts::removeHints).toList();
        List<Runnable> variants =
                List.of(
                        () -> {
                            TableEnvironment baseline = TableEnvironments.createBaseline();
                            plainViews.forEach(baseline::executeSql);
                            plainJobs.forEach(job -> baseline.executeSql("EXPLAIN " + job));
                        },
                        () -> new ScriptPlanner().report(file).toJson());
        List<double[]> rounds = new ArrayList<>();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            double[] millis = new double[variants.size()];
            for (int offset = 0; offset < millis.length; offset++) {
                int variantIndex = Math.floorMod(round + offset, millis.length);
                long startNanos = System.nanoTime();
                variants.get(variantIndex).run();
                millis[variantIndex] = (System.nanoTime() - startNanos) / 1e6;
            }
            if (round >= 0) {
                rounds.add(millis);
            }
        }
        Files.delete(file);
        System.out.printf(
                "| %s | %.0f ms | %.2f |%n",
                name,
                Statistics.computeMedian(rounds.stream().mapToDouble(round -> round[0])),
                Statistics.computeMedian(
                        rounds.stream().mapToDouble(round -> round[1] / round[0])));
    }
}
