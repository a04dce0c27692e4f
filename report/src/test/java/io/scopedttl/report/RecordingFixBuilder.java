// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Records the requests of a check's fix as text. */
public final class RecordingFixBuilder implements FixBuilder {
    private final List<Job> jobs;
    private final List<String> requests = new ArrayList<>();

    private RecordingFixBuilder(List<Job> jobs) {
        this.jobs = jobs;
    }

    /** Returns the requests that the check of {@code finding} makes in order to resolve it. */
    public static List<String> recordFix(Finding finding, Job... jobs) {
        RecordingFixBuilder fix = new RecordingFixBuilder(List.of(jobs));
        finding.getCheck().addFix(finding, fix);
        return fix.requests;
    }

    @Override
    public List<Job> getJobs() {
        return jobs;
    }

    @Override
    public void requestRetention(RetentionChange change) {
        recordChange(change.isRequired() ? "require" : "request", change);
    }

    @Override
    public void overrideRetention(RetentionChange change) {
        recordChange("override", change);
    }

    private void recordChange(String action, RetentionChange change) {
        String input = change.getAlias() == null ? "" : " for " + change.getAlias();
        requests.add(
                "%s %s%s on line %d"
                        .formatted(
                                action,
                                change.getRetention(),
                                input,
                                change.getSite().getAnchor().getLine()));
    }

    @Override
    public void removeScopeRetention(SourcePosition hintPosition) {
        requests.add("remove scope on line " + hintPosition.getLine());
    }

    @Override
    public void removeKeyedArguments(HintSite site, Duration ttl) {
        requests.add(
                "remove keyed " + Retention.of(ttl) + " on line " + site.getAnchor().getLine());
    }

    @Override
    public void insertStatementBefore(Job job, String sql) {
        requests.add("insert " + sql + " before " + job);
    }
}
