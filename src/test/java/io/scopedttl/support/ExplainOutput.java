// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The output of EXPLAIN. */
public record ExplainOutput(String text) {
    public String getSection(String title) {
        String remainder = StringUtils.substringAfter(text, "== " + title + " ==");
        return StringUtils.substringBefore(remainder, "\n== ").strip();
    }

    public String getPlan() {
        return getSection("Optimized Execution Plan");
    }

    public String getFragments() {
        return getSection("State Retention");
    }

    /**
     * Returns each stateful operator with its retentions, formatted like {@code Join [1h, never]}.
     */
    public List<String> getRetentions() {
        return getFragments()
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(line -> line.strip().replaceAll("\\(key=.* ttl=(\\[.*]).*", " $1"))
                .toList();
    }
}
