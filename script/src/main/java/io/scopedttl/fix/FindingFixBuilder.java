// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FixBuilder;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.Job;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Records in an {@link EditSet} the changes that a check requests for one finding. */
final class FindingFixBuilder implements FixBuilder {
    private final Finding finding;
    private final EditSet editSet;
    private final List<Job> jobs;
    private final RetentionPreserver retentionPreserver;

    private final FixSearch.FixStrategy strategy;

    FindingFixBuilder(
            Finding finding,
            EditSet editSet,
            List<Job> jobs,
            RetentionPreserver retentionPreserver,
            FixSearch.FixStrategy strategy) {
        this.finding = finding;
        this.editSet = editSet;
        this.jobs = jobs;
        this.retentionPreserver = retentionPreserver;
        this.strategy = strategy;
    }

    @Override
    public List<Job> getJobs() {
        return jobs;
    }

    @Override
    public void requestRetention(RetentionChange request) {
        SiteChange change = editSet.getOrCreateChange(request.getSite(), finding);
        if (strategy == FixSearch.FixStrategy.NEVER_EXPIRE) {
            change.mergeRetention(null, Retention.NEVER, true);
            return;
        }
        boolean isFirstScopeChange = request.getAlias() == null && change.scopeRetention == null;
        change.mergeRetention(
                request.getAlias(), applyStrategy(request.getRetention()), request.isRequired());
        if (isFirstScopeChange) {
            retentionPreserver
                    .getMinRetention(request.getSite())
                    .filter(minRetention -> minRetention.isLongerThan(request.getRetention()))
                    .ifPresent(minRetention -> change.mergeRetention(null, minRetention, true));
        }
    }

    private Retention applyStrategy(Retention requested) {
        if (strategy != FixSearch.FixStrategy.PROCESSING_TIME) {
            return requested;
        }
        Set<Retention.Option> options = new HashSet<>(requested.getOptions());
        options.remove(Retention.Option.EVENT_TIME);
        return Retention.of(requested.getTtl()).withOptions(options);
    }

    @Override
    public void overrideRetention(RetentionChange request) {
        editSet.getOrCreateChange(request.getSite(), finding)
                .mergeRetention(request.getAlias(), request.getRetention(), request.isRequired());
    }

    @Override
    public void removeScopeRetention(SourcePosition hintPosition) {
        if (!editSet.tryWithdrawInsertedHint(hintPosition.withView(null))) {
            HintSite site = new HintSite(hintPosition, hintPosition);
            editSet.getOrCreateChange(site, finding).removesScope = true;
        }
    }

    @Override
    public void removeKeyedArguments(HintSite site, Duration ttl) {
        editSet.getOrCreateChange(site, finding).removeKeyedArguments(ttl);
    }

    @Override
    public void insertStatementBefore(Job job, String sql) {
        editSet.insertStatementBefore(job.getPosition(), sql, finding);
    }
}
