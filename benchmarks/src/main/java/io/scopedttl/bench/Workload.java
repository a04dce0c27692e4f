// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.support.SqlScripts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A query of bench/queries.sql: a sequence of steps, each of which is one fragment and may
 * reference earlier steps by name. That file describes the {@code options}.
 */
record Workload(String group, String name, List<Step> steps, Map<String, String> options) {
    private static final Pattern OPTIONS_PATTERN =
            Pattern.compile("(?m)^-- options(?: of (\\w+))?: (.*)");
    private static final Pattern HEADER_PATTERN = Pattern.compile("-- (\\w+): (.*)");
    private static final Pattern STEP_PATTERN =
            Pattern.compile("(?m)^(\\w+) (TTL|NEVER|LONG) AS (.*(?:\\n .*)*)");

    /** Derives a step's retention from the TTL of the run. */
    enum RetentionPolicy {
        TTL,
        LONG,
        NEVER;

        long getRetentionMillis(long ttlMillis) {
            return this == TTL ? ttlMillis : this == LONG ? 72 * ttlMillis : 0;
        }
    }

    record Step(String name, RetentionPolicy retentionPolicy, String sql) {}

    Workload(Step step) {
        this("", "", List.of(step), Map.of());
    }

    /** Returns the workloads whose group or name is in {@code names}. */
    static List<Workload> loadWorkloads(List<String> names) {
        String script = SqlScripts.readResource("/bench/queries.sql");
        List<Workload> workloads = new ArrayList<>();
        List<String> unknownNames = new ArrayList<>(names);
        for (String block : script.split("\n\n", -1)) {
            Matcher header = HEADER_PATTERN.matcher(block);
            if (header.lookingAt()
                    && (names.contains(header.group(1)) || names.contains(header.group(2)))) {
                List<Step> steps =
                        STEP_PATTERN.matcher(block).results().map(Workload::parseStep).toList();
                Map<String, String> options = parseOptions(script, "all");
                options.putAll(parseOptions(script, header.group(1)));
                options.putAll(parseOptions(block, null));
                workloads.add(new Workload(header.group(1), header.group(2), steps, options));
                unknownNames.removeAll(List.of(header.group(1), header.group(2)));
            }
        }
        if (!unknownNames.isEmpty()) {
            throw new IllegalArgumentException(
                    "bench/queries.sql has no group or query " + unknownNames);
        }
        return workloads;
    }

    /** Returns the options of {@code group} in {@code text}, or those of a query if it is null. */
    private static Map<String, String> parseOptions(String text, @Nullable String group) {
        Map<String, String> options = new HashMap<>();
        OPTIONS_PATTERN
                .matcher(text)
                .results()
                .filter(line -> Objects.equals(line.group(1), group))
                .flatMap(line -> Arrays.stream(line.group(2).split(" ", -1)))
                .map(option -> option.split("=", 2))
                .forEach(option -> options.put(option[0], option[1]));
        return options;
    }

    /** Returns a copy in which {@code overrides} replace the options of the same keys. */
    Workload withOptions(Map<String, String> overrides) {
        Map<String, String> merged = new HashMap<>(options);
        merged.putAll(overrides);
        return new Workload(group, name, steps, merged);
    }

    /** Returns the value of the option {@code key}, or 0 if it is not set. */
    long getLongOption(String key) {
        return Long.parseLong(options.getOrDefault(key, "0"));
    }

    long getRowCount(String backend) {
        return getLongOption(options.containsKey(backend + "-rows") ? backend + "-rows" : "rows");
    }

    InputGenerator createGenerator(KeyDistribution keyDistribution) {
        String input = options.getOrDefault("input", "events");
        return switch (input) {
            case "events" ->
                    new EventGenerator(
                            keyDistribution, 0.1, Math.toIntExact(getLongOption("label-bytes")));
            case "nexmark" -> new NexmarkGenerator(getLongOption("events-per-second"));
            case "changelog" -> new ChangelogGenerator(false);
            case "upsert" -> new ChangelogGenerator(true);
            default ->
                    throw new IllegalArgumentException(
                            "Unknown value of the option input: " + input);
        };
    }

    private static Step parseStep(MatchResult match) {
        return new Step(match.group(1), RetentionPolicy.valueOf(match.group(2)), match.group(3));
    }

    /**
     * Returns the job-wide retention that a job without hints needs: the longest of any step, or 0
     * if a step never expires.
     */
    long getJobWideRetentionMillis(long ttlMillis) {
        List<Long> retentionsMillis =
                steps.stream()
                        .map(step -> step.retentionPolicy.getRetentionMillis(ttlMillis))
                        .toList();
        return retentionsMillis.contains(0L)
                ? 0
                : retentionsMillis.stream().max(Long::compare).orElseThrow();
    }
}
