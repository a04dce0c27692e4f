// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** Checks the cause of each task failure in a job's exception history. */
final class FailureHistory {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    /**
     * Matches the exceptions that a TaskManager loss causes in its own tasks, their peers and the
     * JobManager.
     */
    private static final Pattern TASK_MANAGER_LOSS =
            Pattern.compile(
                    String.join(
                            "|",
                            "The TaskExecutor is shutting down",
                            "Disconnect from JobManager responsible for",
                            "has no more allocated slots",
                            "RemoteTransportException",
                            "LocalTransportException",
                            "PartitionConnectionException",
                            "PartitionNotFoundException",
                            "RecipientUnreachableException",
                            "EndpointNotStartedException"));

    private FailureHistory() {}

    /** Throws a {@link Violation} for the earliest failure that the test did not inject. */
    static void verifyFailures(FaultCluster cluster, JobID jobId) throws Exception {
        URI restAddress = cluster.getMiniCluster().getRestAddress().get();
        JsonNode history =
                readJson(restAddress.resolve("/jobs/" + jobId + "/exceptions?maxExceptions=1000"))
                        .required("exceptionHistory");
        // This includes the failures that were concurrent with the one that caused a restart.
        for (String stackTrace : history.findValuesAsText("stacktrace").reversed()) {
            boolean isInjected =
                    stackTrace.contains(InjectedFailure.class.getName())
                            || (cluster.getKillCount() > 0
                                    && TASK_MANAGER_LOSS.matcher(stackTrace).find());
            if (!isInjected || stackTrace.contains(OutOfMemoryError.class.getName())) {
                throw new Violation("a task failure was not injected:\n" + stackTrace);
            }
        }
    }

    private static JsonNode readJson(URI address) throws IOException {
        try (InputStream response = address.toURL().openStream()) {
            return MAPPER.readTree(response);
        }
    }
}
