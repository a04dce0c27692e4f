// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static io.scopedttl.runtime.ScopedTtlOptions.IGNORED_FINDINGS;
import static java.util.stream.Collectors.toList;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.CheckRegistry;
import io.scopedttl.report.Finding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ReadableConfig;

/**
 * The checks that an option or a comment suppresses. An unknown code causes a warning and does not
 * fail the job.
 */
public final class IgnoredFindings {
    private final Set<Check> checks = new HashSet<>();
    private final List<String> parseErrors = new ArrayList<>();
    private final String sourceDescription;

    public IgnoredFindings(ReadableConfig session) {
        this(session.get(IGNORED_FINDINGS), "'" + IGNORED_FINDINGS.key() + "'");
    }

    /**
     * Parses a list of finding codes.
     *
     * @param sourceDescription the name of the option or comment that contains the list, for
     *     messages
     */
    public IgnoredFindings(String codeList, String sourceDescription) {
        this.sourceDescription = sourceDescription;
        for (String token : StringUtils.split(codeList, ",; \t\r\n")) {
            try {
                checks.add(CheckRegistry.parseCode(token));
            } catch (IllegalArgumentException e) {
                parseErrors.add(String.valueOf(e.getMessage()));
            }
        }
    }

    public Set<Check> getChecks() {
        return Set.copyOf(checks);
    }

    /** Returns a warning at {@code statement} for each token that is not a finding code. */
    public List<Finding> createUnknownCodeFindings(SourcePosition statement) {
        UnknownCodeCheck check = new UnknownCodeCheck();
        return parseErrors.stream()
                .map(error -> check.createFinding(statement, sourceDescription, error))
                .collect(toList());
    }
}
