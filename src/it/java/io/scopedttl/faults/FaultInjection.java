// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.release.SupportedFlinkVersions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.runtime.util.EnvironmentInformation;

/**
 * Runs seeded scenarios on the Flink version of the class path, and exits with 1 after a violation.
 *
 * <p>Its arguments are {@code seed=FIRST}, then {@code count=N} or {@code minutes=N}, and {@code
 * stock=true} for the same scenarios without the plug-in. {@code seed} may be a comma-separated
 * list, in which case the count or the duration applies to each element.
 */
public final class FaultInjection {
    private static final Set<String> ARGUMENT_NAMES = Set.of("seed", "count", "minutes", "stock");

    private final boolean isBaseline;
    private final List<Long> failedSeeds = new ArrayList<>();
    private int scenarioCount;

    private FaultInjection(boolean isBaseline) {
        this.isBaseline = isBaseline;
    }

    public static void main(String[] arguments) {
        // Flink logs each injected failure as a warning, which would obscure the plug-in's
        // warnings.
        System.setProperty("org.slf4j.simpleLogger.log.org.apache.flink", "error");
        System.setProperty(
                "org.slf4j.simpleLogger.log.org.apache.flink.runtime.checkpoint", "warn");
        int exitCode = 1;
        try {
            exitCode = runSeeds(parseArguments(arguments)) ? 0 : 1;
        } catch (Throwable failure) {
            failure.printStackTrace(System.out);
        }
        System.exit(exitCode);
    }

    private static Map<String, String> parseArguments(String[] arguments) {
        Map<String, String> values = new HashMap<>();
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            if (parts.length != 2 || !ARGUMENT_NAMES.contains(parts[0])) {
                throw new IllegalArgumentException(
                        "argument '%s' is not NAME=VALUE with a name in %s"
                                .formatted(argument, ARGUMENT_NAMES));
            }
            values.put(parts[0], parts[1]);
        }
        return values;
    }

    /** Returns true if no scenario had a violation. */
    private static boolean runSeeds(Map<String, String> arguments) throws InterruptedException {
        FaultInjection run = new FaultInjection(Boolean.parseBoolean(arguments.get("stock")));
        long minutes = Long.parseLong(arguments.getOrDefault("minutes", "0"));
        long count = Long.parseLong(arguments.getOrDefault("count", "1"));
        for (String element : arguments.getOrDefault("seed", "0").split(",", -1)) {
            long firstSeed = Long.parseLong(element);
            Instant deadline = Instant.now().plus(Duration.ofMinutes(minutes));
            for (long index = 0; index < count || Instant.now().isBefore(deadline); index++) {
                run.runSeed(firstSeed + index);
            }
        }
        PluginThreads.verifyNoneIsAlive();
        IO.println(
                "%d scenarios on Flink %s; seeds with a violation: %s"
                        .formatted(
                                run.scenarioCount,
                                EnvironmentInformation.getVersion(),
                                run.failedSeeds));
        return run.failedSeeds.isEmpty();
    }

    private void runSeed(long seed) {
        Scenario scenario = ScenarioGenerator.generateScenario(seed, !isBaseline);
        // Printed first, so that the output names the scenario even if the JVM crashes.
        IO.println("seed " + seed + "\n" + scenario.formatDescription());
        Instant start = Instant.now();
        scenarioCount++;
        // Flink exits the JVM after a fatal error, such as an OutOfMemoryError in one of its
        // threads.
        Thread exitHook =
                new Thread(() -> printViolation(seed, new Violation("the JVM is exiting")));
        Runtime.getRuntime().addShutdownHook(exitHook);
        try {
            ScenarioRunner.runScenario(scenario);
            long elapsedMillis = Duration.between(start, Instant.now()).toMillis();
            IO.println("PASSED seed " + seed + " in " + elapsedMillis + " ms");
        } catch (Exception | Error failure) {
            failedSeeds.add(seed);
            printViolation(seed, failure);
        } finally {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        }
    }

    private void printViolation(long seed, Throwable failure) {
        IO.print("VIOLATION seed " + seed + ": ");
        failure.printStackTrace(System.out);
        IO.println("Replay: " + formatReplayCommand(seed));
    }

    private String formatReplayCommand(long seed) {
        String flinkVersion = SupportedFlinkVersions.getCurrentVersion();
        return "mvn verify -Dquick -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false"
                + " -Dit.test=FaultInjectionIT -Dfailsafe.failIfNoSpecifiedTests=false"
                + " -Dfaults.flink=%s -Dfaults.seed=%d".formatted(flinkVersion, seed)
                + (isBaseline ? " -Dfaults.stock=true" : "");
    }
}
