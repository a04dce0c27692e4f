// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.launch.FlinkDistribution;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.script.ScriptPaths;
import io.scopedttl.script.UserErrorException;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of offline planning. Paths are {@link File}s, because a {@link Path} is not
 * serializable.
 *
 * @param flinkHome the distribution whose configuration applies, or null. It is read on the Flink
 *     that plans.
 */
record PlannerSettings(
        List<File> initialScripts,
        List<File> jars,
        @Nullable File flinkHome,
        Map<String, String> flinkOptions,
        Map<String, String> variables)
        implements Serializable {

    /**
     * Returns the options of the distribution at {@code home}, overridden by {@code defaults}, and
     * then by {@code overrides}.
     */
    static Map<String, String> mergeOptions(
            @Nullable Path home, Map<String, String> defaults, Map<String, String> overrides) {
        Map<String, String> merged = new LinkedHashMap<>(FlinkDistribution.loadOptions(home));
        merged.putAll(defaults);
        merged.putAll(overrides);
        return merged;
    }

    Map<String, String> loadFlinkOptions(Map<String, String> defaults) {
        return mergeOptions(flinkHome == null ? null : flinkHome.toPath(), defaults, flinkOptions);
    }

    OfflinePlanner createPlanner() {
        return createPlanner(Map.of());
    }

    OfflinePlanner createPlanner(Map<String, String> defaults) {
        SupportedFlinkVersions.requireSupportedVersion("scoped-ttl");
        OfflinePlanner planner = new OfflinePlanner();
        jars.forEach(jar -> planner.addJar(jar.toPath()));
        loadFlinkOptions(defaults).forEach(planner::setOption);
        variables.forEach(planner::setVariable);
        initialScripts.forEach(script -> planner.addInitialScript(script.toPath()));
        return planner;
    }

    /**
     * Returns {@code paths} with each directory replaced by the SQL files under it, excluding the
     * init scripts. Another path of an init script is replaced by its own, so that it runs once.
     */
    List<Path> findScripts(List<Path> paths) throws IOException {
        Set<Path> scripts = new LinkedHashSet<>();
        for (Path path : paths) {
            scripts.addAll(
                    Files.isDirectory(path)
                            ? listScripts(path)
                            : List.of(findInitialScript(path).orElse(path)));
        }
        return List.copyOf(scripts);
    }

    private List<Path> listScripts(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> scripts =
                    files.filter(file -> isSqlFile(file) && findInitialScript(file).isEmpty())
                            .sorted()
                            .toList();
            if (scripts.isEmpty()) {
                throw new UserErrorException(
                        directory + ": This directory has no script that ends with .sql.");
            }
            return scripts;
        }
    }

    private static boolean isSqlFile(Path file) {
        return StringUtils.endsWithIgnoreCase(file.toString(), ".sql") && !Files.isDirectory(file);
    }

    /** Returns the init script that is the same file as {@code file}, if any. */
    private Optional<Path> findInitialScript(Path file) {
        return ScriptPaths.findSameFile(initialScripts.stream().map(File::toPath).toList(), file);
    }
}
