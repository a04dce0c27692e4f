// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.GlobalConfiguration;
import org.jspecify.annotations.Nullable;

/** Reads the jars and the configuration of an installed Flink distribution. */
public final class FlinkDistribution {
    /** Matches the plug-in, and the logging backends, which would print passwords. */
    private static final Pattern EXCLUDED_JAR =
            Pattern.compile("(log4j-slf4j|slf4j-(?!api)|logback|scoped-ttl).*");

    private static final Comparator<Path> CLASS_PATH_ORDER =
            Comparator.comparing(FlinkDistribution::isDistJar)
                    .thenComparing(Comparator.naturalOrder());

    private FlinkDistribution() {}

    /**
     * Returns the jars that the scripts of the distribution at {@code home} put on the class path,
     * in their order, without the excluded ones.
     */
    public static List<Path> listJars(Path home) throws IOException {
        Path libDirectory = home.resolve("lib");
        List<Path> jars = List.of();
        if (Files.isDirectory(libDirectory)) {
            try (Stream<Path> files = Files.walk(libDirectory, FileVisitOption.FOLLOW_LINKS)) {
                jars =
                        files.filter(FlinkDistribution::isIncluded)
                                .sorted(CLASS_PATH_ORDER)
                                .toList();
            }
        }
        if (jars.stream().noneMatch(jar -> getFileName(jar).startsWith("flink-table-planner"))) {
            throw new UserErrorException(
                    home + ": Not a Flink distribution: its lib/ has no flink-table-planner jar.");
        }
        return jars;
    }

    /**
     * Returns the options in the config.yaml under {@code home}, or an empty map if {@code home} is
     * null or has no conf/.
     */
    public static Map<String, String> loadOptions(@Nullable Path home) {
        if (home == null || !Files.isDirectory(home.resolve("conf"))) {
            return Map.of();
        }
        Path configDirectory = home.resolve("conf");
        try {
            return GlobalConfiguration.loadConfiguration(configDirectory.toString()).toMap();
        } catch (RuntimeException e) {
            // Flink's message is omitted because it quotes the line, which may contain a password.
            Matcher line =
                    Pattern.compile("line \\d+").matcher(ExceptionUtils.getRootCauseMessage(e));
            String detail =
                    line.find() ? ", at " + line.group() + ". A value may need quotes." : ".";
            throw new UserErrorException(
                    configDirectory + ": Flink cannot read a config.yaml there" + detail);
        }
    }

    private static boolean isIncluded(Path file) {
        String name = getFileName(file);
        return name.endsWith(".jar") && !EXCLUDED_JAR.matcher(name).matches();
    }

    private static boolean isDistJar(Path jar) {
        return getFileName(jar).startsWith("flink-dist");
    }

    private static String getFileName(Path file) {
        return String.valueOf(file.getFileName());
    }
}
