// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.SqlScripts;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** A line of positions.txt: a query with a hint in one position, and the expected retentions. */
record Position(String name, String retentions, String query) {
    static List<Position> loadPositions() {
        return SqlScripts.readResource("/positions.txt")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" \\| "))
                .map(fields -> new Position(fields[0], fields[1], expandPlaceholders(fields[2])))
                .toList();
    }

    private static String expandPlaceholders(String query) {
        return query.replace("{agg}", DialectEnvironments.AGGREGATE_QUERY)
                .replaceAll("\\{(\\w+)}", "/*+ STATE_TTL('$1') */");
    }

    /** Returns the retentions in {@code explanation}, in the format of positions.txt. */
    static String extractRetentions(String explanation) {
        return new ExplainOutput(explanation)
                .getRetentions().stream()
                        .map(line -> StringUtils.substringBetween(line, "[", "]"))
                        .flatMap(inputs -> Arrays.stream(inputs.split(", ")))
                        .sorted()
                        .collect(Collectors.joining(" "));
    }

    @Override
    public String toString() {
        return name;
    }
}
