// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code ./scoped-ttl-bench}. */
@Command(
        name = "scoped-ttl-bench",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        subcommands = {
            ThroughputBenchmark.class,
            CleanupBenchmark.class,
            CompactionBenchmark.class,
            RestoreBenchmark.class,
            ReplayBenchmark.class,
            WindowBenchmark.class,
            PlanningBenchmark.class,
            ExplainBenchmark.class
        })
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] args) {
        System.exit(
                new CommandLine(new Benchmarks())
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .execute(args));
    }
}
