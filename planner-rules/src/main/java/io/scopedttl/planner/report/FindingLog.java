// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.parser.HintedSql;
import io.scopedttl.parser.Tokens;
import io.scopedttl.report.Finding;
import io.scopedttl.report.ReportText;
import io.scopedttl.report.check.IgnoredFindings;
import io.scopedttl.report.check.MissingPlusCheck;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.configuration.ReadableConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the findings that {@code scoped-ttl check} would report. */
public final class FindingLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.scopedttl.check");

    private FindingLog() {}

    /** Logs each comment of {@code sql} that would be a hint if it had a plus sign. */
    public static void logHintLikeComments(String sql, ReadableConfig sessionConfig) {
        if (!new IgnoredFindings(sessionConfig).getChecks().contains(new MissingPlusCheck())) {
            logFindings(() -> findHintLikeComments(sql));
        }
    }

    private static List<Finding> findHintLikeComments(String sql) {
        return HintedSql.findHintLikeComments(sql).stream()
                .map(Tokens::getStartPosition)
                .map(new MissingPlusCheck()::createFinding)
                .collect(toList());
    }

    static void logFindings(Supplier<List<Finding>> findings) {
        if (LOG.isWarnEnabled()) {
            try {
                findings.get()
                        .forEach(finding ->
                                LOG.warn("{}", ReportText.replaceControlCharacters(finding)));
            } catch (RuntimeException e) {
                // A failure of the checks must not prevent the job from running.
                LOG.warn("Failed to run the retention checks for this statement", e);
            }
        }
    }
}
