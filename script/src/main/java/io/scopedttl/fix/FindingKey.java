// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.toSet;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Identifies a finding across edits. It is stable because positions refer to the unedited file. */
final class FindingKey {
    private final Check check;
    private final SourcePosition position;

    FindingKey(Finding finding) {
        check = finding.getCheck();
        position = finding.getPosition();
    }

    static Set<FindingKey> collectKeys(List<Finding> findings) {
        return findings.stream().map(FindingKey::new).collect(toSet());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FindingKey
                && check.equals(((FindingKey) other).check)
                && position.equals(((FindingKey) other).position);
    }

    @Override
    public int hashCode() {
        return Objects.hash(check, position);
    }
}
