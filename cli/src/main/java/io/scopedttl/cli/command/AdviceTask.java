// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.advice.JobCandidate;
import io.scopedttl.cli.advice.RunningJobMatcher;
import io.scopedttl.cli.launch.FlinkTask;
import io.scopedttl.cli.rest.ClusterAddress;
import io.scopedttl.cli.rest.FlinkRestClient;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.report.Report;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CoreOptions;
import org.jspecify.annotations.Nullable;

/**
 * Reads the jobs of {@code script} from the cluster at {@code address}, and returns the rendered
 * advice.
 *
 * @param jobId the job to read, or null to search all jobs
 */
record AdviceTask(
        PlannerSettings settings,
        AdviceRenderer renderer,
        ClusterAddress address,
        @Nullable String jobId,
        File script)
        implements FlinkTask<AdviceResult> {
    @Override
    public AdviceResult execute() throws Exception {
        ScriptBuffers buffers = new ScriptBuffers();
        List<JobCandidate> matches;
        try (FlinkRestClient restClient =
                new FlinkRestClient(address, settings.loadFlinkOptions(Map.of()))) {
            matches =
                    new RunningJobMatcher(
                                    script.toPath(),
                                    jobId,
                                    parallelism -> createReport(parallelism, buffers))
                            .findMatches(restClient);
        }
        JobCandidate first = matches.getFirst();
        return renderer.renderAdvice(
                first.report,
                matches.stream().map(match -> match.getMeasurementFor(first.report)).toList(),
                createPlanner(first.parallelism, buffers),
                buffers,
                script.toPath());
    }

    private Report createReport(String parallelism, ScriptBuffers buffers) {
        return createPlanner(parallelism, buffers).createReport(script.toPath());
    }

    private OfflinePlanner createPlanner(String parallelism, ScriptBuffers buffers) {
        return settings.createPlanner(Map.of(CoreOptions.DEFAULT_PARALLELISM.key(), parallelism))
                .withScriptReader(buffers::readScript);
    }
}
