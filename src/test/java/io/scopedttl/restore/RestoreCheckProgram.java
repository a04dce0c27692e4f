// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.report.Report;
import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.RestoreCompatibility.Compatibility;
import io.scopedttl.support.MiniClusters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.minicluster.MiniCluster;

/**
 * Compares the compatibility that {@code diff} predicts for generated job pairs with real restores,
 * and prints one line per pair. For an upgrade, one Flink version saves and another restores, in
 * separate processes.
 */
public final class RestoreCheckProgram {
    /** The phases that this process runs for each pair. */
    public enum Phase {
        SAVE,
        RESTORE,
        BOTH
    }

    private static final String REPORT_FILE = "report.json";
    private static final String SAVEPOINT_DIRECTORY = "savepoint";

    private final MiniCluster cluster;

    RestoreCheckProgram(MiniCluster cluster) {
        this.cluster = cluster;
    }

    /**
     * Runs the check. The arguments are the phase, a directory, the first seed and the seed count.
     */
    public static void main(String[] args) throws Exception {
        Phase phase = Phase.valueOf(args[0]);
        long firstSeed = Long.parseLong(args[2]);
        for (long seed = firstSeed; seed < firstSeed + Long.parseLong(args[3]); seed++) {
            VersionPair pair = VersionPair.generatePair(seed, phase != Phase.BOTH);
            Path directory = Files.createDirectories(Path.of(args[1], String.valueOf(seed)));
            // One cluster per pair, because Flink's mini-batch join terminates its TaskManager when
            // a restore fails.
            try (MiniCluster cluster = MiniClusters.startCluster(new Configuration(), 3)) {
                RestoreCheckProgram program = new RestoreCheckProgram(cluster);
                if (phase != Phase.RESTORE) {
                    program.saveOldVersion(pair, directory);
                }
                if (phase != Phase.SAVE && Files.exists(directory.resolve(SAVEPOINT_DIRECTORY))) {
                    program.restoreNewVersion(pair, directory);
                }
            }
        }
    }

    void saveOldVersion(VersionPair pair, Path directory) throws Exception {
        Optional<Report> report = tryCreateReport(pair, pair.oldVersion());
        if (report.isPresent()) {
            Files.writeString(directory.resolve(REPORT_FILE), report.get().toJson());
            try {
                Files.move(
                        new JobDeployment(pair.oldVersion(), null)
                                .runUntilSavepoint(cluster, directory),
                        directory.resolve(SAVEPOINT_DIRECTORY));
            } catch (JobExecutionException e) {
                printSkipped(pair, e);
            }
        }
    }

    void restoreNewVersion(VersionPair pair, Path directory) throws Exception {
        Optional<Report> report = tryCreateReport(pair, pair.newVersion());
        if (report.isEmpty()) {
            return;
        }
        ReportDiff diff =
                ReportDiff.compareReports(
                        Report.fromJson(Files.readString(directory.resolve(REPORT_FILE))),
                        report.get(),
                        null,
                        null);
        Compatibility predicted = diff.getCompatibilities().get(0).getCompatibility();
        Path savepoint = directory.resolve(SAVEPOINT_DIRECTORY);
        Compatibility actual;
        String detail;
        try {
            Set<String> newStateNames =
                    SavepointStateNames.findNewStateNames(
                            savepoint,
                            new JobDeployment(pair.newVersion(), savepoint)
                                    .runUntilSavepoint(cluster, directory));
            actual = newStateNames.isEmpty() ? Compatibility.RESTORES : Compatibility.UNCERTAIN;
            detail = newStateNames.isEmpty() ? "" : "begins " + newStateNames + " anew";
        } catch (JobExecutionException e) {
            actual = Compatibility.FAILS;
            detail = formatRootCause(e);
        }
        boolean isMismatch = predicted != Compatibility.UNCERTAIN && predicted != actual;
        System.out.printf(
                "%s %s, found %s: %s %s%n",
                isMismatch ? "CONTRADICTED" : "said", predicted, actual, pair, detail);
        if (isMismatch) {
            System.out.printf("%s%s-- became%n%s", diff, pair.oldVersion(), pair.newVersion());
        }
    }

    /** Returns the report, or empty if this Flink version rejects {@code job}. */
    private static Optional<Report> tryCreateReport(VersionPair pair, JobVersion job) {
        try {
            return Optional.of(JobDeployment.createReport(job));
        } catch (RuntimeException e) {
            printSkipped(pair, e);
            return Optional.empty();
        }
    }

    private static void printSkipped(VersionPair pair, Exception cause) {
        System.out.printf("skipped: %s %s%n", pair, formatRootCause(cause));
    }

    private static String formatRootCause(Exception failure) {
        return StringUtils.abbreviate(
                StringUtils.normalizeSpace(ExceptionUtils.getRootCauseMessage(failure)), 200);
    }
}
