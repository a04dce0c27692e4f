// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.golden;

import io.scopedttl.golden.GoldenFile.GoldenCase;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * Rewrites copies of golden files with the outcomes on the Flink version of its class path.
 *
 * <p>A case is unsupported on a version if stock Flink, given the SQL without hints, cannot plan
 * it, or plans it without an operator kind that the case expects. For example, 1.20 has no
 * multi-join.
 */
public final class GoldenOutcomes {
    static final String UNSUPPORTED_ON_VERSION = "Beyond this release";
    private static final String REJECTION_PREFIX = "Refused: ";

    /** Flink 2.1 merges the joins of several query blocks into one multi-join. */
    private static final String MULTI_JOIN = "MultiJoin(";

    private GoldenOutcomes() {}

    public static void main(String[] copyPaths) throws IOException {
        for (String copyPath : copyPaths) {
            GoldenFile file = GoldenFile.readFile(Path.of(copyPath));
            file.writeCases(
                    file.cases().stream()
                            .map(goldenCase -> goldenCase.withExpected(resolveOutcome(goldenCase)))
                            .toList());
        }
    }

    /**
     * Returns the version-independent content of {@code outcome}: the rejection message, or the
     * sorted retentions of all operators.
     */
    static List<String> normalizeOutcome(String outcome) {
        if (outcome.startsWith(REJECTION_PREFIX) || outcome.equals(UNSUPPORTED_ON_VERSION)) {
            return List.of(outcome);
        }
        String fragments = StringUtils.substringBefore(outcome, "\n\n");
        return new ExplainOutput("== State Retention ==\n" + fragments)
                .getRetentions().stream().sorted().toList();
    }

    private static String resolveOutcome(GoldenCase goldenCase) {
        String outcome = computeOutcome(goldenCase);
        boolean isDifferent =
                !normalizeOutcome(outcome).equals(normalizeOutcome(goldenCase.expected()));
        return isDifferent && isUnsupportedOnVersion(goldenCase) ? UNSUPPORTED_ON_VERSION : outcome;
    }

    private static String computeOutcome(GoldenCase goldenCase) {
        try {
            ExplainOutput explanation =
                    SqlScripts.explainScript(
                            TableEnvironments.createWithPlugin(), goldenCase.sql());
            return (explanation.getFragments() + "\n\n" + explanation.getPlan()).strip();
        } catch (RuntimeException e) {
            return REJECTION_PREFIX + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        }
    }

    private static boolean isUnsupportedOnVersion(GoldenCase goldenCase) {
        if (goldenCase.expected().startsWith(REJECTION_PREFIX)) {
            return false;
        }
        Optional<String> plan = findBaselinePlan(SqlScripts.removeHints(goldenCase.sql()));
        return plan.isEmpty()
                || normalizeOutcome(goldenCase.expected()).stream()
                        .map(line -> StringUtils.substringBefore(line, " ") + "(")
                        .anyMatch(operator -> !plan.get().contains(operator))
                || (plan.get().contains(MULTI_JOIN)
                        && StringUtils.countMatches(plan.get(), MULTI_JOIN)
                                < normalizeOutcome(goldenCase.expected()).stream()
                                        .filter(line -> line.startsWith("MultiJoin"))
                                        .count());
    }

    private static Optional<String> findBaselinePlan(String sql) {
        try {
            return Optional.of(
                    SqlScripts.explainScript(TableEnvironments.createBaseline(), sql).getPlan());
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }
}
