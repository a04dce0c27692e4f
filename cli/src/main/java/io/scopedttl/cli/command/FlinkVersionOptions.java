// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.launch.FlinkDistribution;
import io.scopedttl.cli.launch.FlinkTask;
import io.scopedttl.cli.launch.IsolatedFlinkLauncher;
import io.scopedttl.cli.launch.MavenFlinkResolver;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/**
 * The options that select the Flink for planning and running: the built-in one, a version from
 * Maven, or an installed distribution.
 */
public final class FlinkVersionOptions {
    @Option(
            names = "--flink",
            paramLabel = "RELEASE",
            converter = VersionConverter.class,
            description = "The Flink to use, such as 1.20 or 2.2.0. Maven fetches it once.")
    @Nullable String version;

    @Option(
            names = "--flink-home",
            paramLabel = "DIR",
            description = "An installed Flink to use, with its lib/ and config.yaml.")
    @Nullable Path home;

    /** Parses a minor version such as {@code 1.20} or a full version such as {@code 2.2.0}. */
    static final class VersionConverter implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            try {
                return SupportedFlinkVersions.toPatchVersion(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    public static FlinkVersionOptions of(@Nullable String version, @Nullable Path home) {
        FlinkVersionOptions options = new FlinkVersionOptions();
        options.version = version;
        options.home = home;
        return options;
    }

    boolean isSpecified() {
        return version != null || home != null;
    }

    /** Returns the jars of the selected Flink, or empty if the built-in Flink is selected. */
    public Optional<List<Path>> resolveJars(PrintWriter progress)
            throws IOException, InterruptedException {
        if (version != null && home != null) {
            throw new UserErrorException("scoped-ttl: Give a release or a distribution, not both.");
        }
        if (home != null) {
            return Optional.of(FlinkDistribution.listJars(home));
        }
        String builtInVersion =
                SupportedFlinkVersions.toPatchVersion(SupportedFlinkVersions.getCurrentVersion());
        return version == null || version.equals(builtInVersion)
                ? Optional.empty()
                : Optional.of(MavenFlinkResolver.resolveJars(version, progress));
    }

    /** Executes {@code task} on the selected Flink, and returns its result. */
    <T extends Serializable> T executeTask(FlinkTask<T> task, PrintWriter progress)
            throws Exception {
        Optional<List<Path>> jars = resolveJars(progress);
        return jars.isPresent()
                ? IsolatedFlinkLauncher.executeTask(jars.get(), task)
                : task.execute();
    }
}
