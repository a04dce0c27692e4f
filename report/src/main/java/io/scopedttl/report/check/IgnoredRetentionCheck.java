// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.release.FlinkCapability;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;

/** Finds operators whose retention Flink ignores under the job's configuration or Flink version. */
@AutoService(Check.class)
public final class IgnoredRetentionCheck extends PlanCheck {
    public IgnoredRetentionCheck() {
        super("ignored-retention", Severity.ERROR, 16);
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        Retention requested = context.job.getFragment(operator).getRetention();
        boolean requestsTenYears =
                !requested.isNever() && State.toEffectiveRetention(requested).isNever();
        return operator.hasStateWithOrigin(State.Origin.IGNORED) && !requestsTenYears
                ? List.of(createOperatorFinding(context.job, operator))
                : List.of();
    }

    private Finding createOperatorFinding(Job job, Operator operator) {
        if (operator.getCategory() == OperatorCategory.SINK) {
            // The option exists from Flink 2.2; see FlinkCapability.SINK_MATERIALIZE_STRATEGY.
            return createFindingWithCause(
                            job,
                            operator,
                            "under this 'table.exec.sink.upsert-materialize-strategy.type'")
                    .withSuggestion("Set that to 'LEGACY'");
        }
        if (OperatorKind.LOOKUP_JOIN.getNodeNames().contains(operator.getName())) {
            String fixedVersion = FlinkCapability.LOOKUP_JOIN_LIST_STATE_TTL.getFirstVersion();
            return createFindingWithCause(job, operator, "before release " + fixedVersion)
                    .withSuggestion(
                            "Give the statement a STATE_TTL hint and leave the runtime enabled, look the table up by its primary key, or upgrade Flink");
        }
        // A statement with a hint does not use asynchronous state.
        Retention requested = job.getFragment(operator).getRetention();
        return createFindingWithCause(job, operator, "under 'table.exec.async-state.enabled'")
                .withSuggestion(
                        "Write " + operator.describeHint(requested),
                        operator.createScopeChanges(requested, false));
    }

    private Finding createFindingWithCause(Job job, Operator operator, String cause) {
        return createFinding(
                        job,
                        operator,
                        "%s keeps its state for ever, as Flink ignores its retention %s",
                        operator,
                        cause)
                .withCause(List.of(this, job.getFragment(operator), cause));
    }
}
