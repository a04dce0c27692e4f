// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import java.time.Duration;
import java.util.List;

/** The changes to a script that a {@link Check} can request in order to resolve one finding. */
public interface FixBuilder {
    /** Returns the jobs of the script, planned with the edits that have been accepted so far. */
    List<Job> getJobs();

    /**
     * Requests at least the retention of {@code change}. A longer one is written if another job
     * depends on it, or if the requested one has failed to resolve the finding.
     */
    void requestRetention(RetentionChange change);

    /** Requests the retention of {@code change}, even if that shortens an explicit retention. */
    void overrideRetention(RetentionChange change);

    /** Removes the scope retention from the hint at {@code hintPosition}. */
    void removeScopeRetention(SourcePosition hintPosition);

    /** Removes each argument with the duration {@code ttl} from the keyed hint at {@code site}. */
    void removeKeyedArguments(HintSite site, Duration ttl);

    /** Inserts the statement {@code sql} before the statement of {@code job}. */
    void insertStatementBefore(Job job, String sql);
}
