// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.rest.ClusterAddress;
import io.scopedttl.cli.rest.FlinkRestClient;
import io.scopedttl.release.SupportedFlinkVersions;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code scoped-ttl advise}: reads the metrics of a running job and recommends retentions. */
@Command(
        name = "advise",
        description =
                "Show what each line of a running job's SQL holds and has lost, and propose retentions.",
        exitCodeOnExecutionException = OfflineOptions.EXIT_PLANNING_FAILED,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:The job was read.",
            "2:The script could not be planned, its job not read, or the edits not written."
        })
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
public final class AdviseCommand implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin OfflineOptions options;
    @Mixin AdviceOptions adviceOptions;

    @Option(
            names = "--cluster",
            required = true,
            paramLabel = "ADDRESS",
            converter = ClusterAddress.Converter.class,
            description = "The REST address of the cluster: HOST:PORT or a URL.")
    ClusterAddress address;

    @Option(
            names = "--job",
            paramLabel = "ID",
            description = "The job, if the cluster has several of this script.")
    @Nullable String jobId;

    @Parameters(paramLabel = "SCRIPT", description = "The SQL file that the job was started from.")
    Path script;

    @Override
    public Integer call() throws Exception {
        adviceOptions.editOptions.validateOptions(spec.commandLine());
        adviceOptions.output.rejectInputOverwrite(
                List.of(script), options.initialScripts, options.sessionOptions);
        FlinkVersionOptions flink = selectFlink();
        AdviceTask task =
                new AdviceTask(
                        options.createSettings(),
                        adviceOptions.createRenderer(),
                        address,
                        jobId,
                        script.toFile());
        AdviceResult advice = flink.executeTask(task, spec.commandLine().getErr());
        adviceOptions.writeAdvice(advice, spec.commandLine());
        return 0;
    }

    /**
     * Selects the cluster's Flink version if it is supported and the user has selected none.
     * Otherwise selects the Flink on the class path, which is already the one that the user has
     * selected.
     */
    private FlinkVersionOptions selectFlink() throws Exception {
        Optional<String> version;
        try (FlinkRestClient restClient =
                new FlinkRestClient(address, options.sessionOptions.getAllFlinkOptions())) {
            version =
                    SupportedFlinkVersions.findMinorVersion(
                            restClient.getJson("/config").path("flink-version").asText());
        }
        boolean usesClusterVersion =
                !options.sessionOptions.flinkVersionOptions.isSpecified() && version.isPresent();
        return FlinkVersionOptions.of(
                usesClusterVersion ? SupportedFlinkVersions.toPatchVersion(version.get()) : null,
                null);
    }
}
