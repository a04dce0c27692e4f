// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.release;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.FlinkVersion;
import org.apache.flink.table.api.ValidationException;

/**
 * The Flink versions whose planner scoped-ttl supports. On any other version, a retention could be
 * silently wrong.
 */
public final class SupportedFlinkVersions {
    /** The tested patch version of each supported minor version, newest first. */
    private static final List<String> TESTED_PATCH_VERSIONS =
            List.of("2.3.0", "2.2.1", "2.1.1", "2.0.0", "1.20.3");

    public static final List<String> SUPPORTED =
            TESTED_PATCH_VERSIONS.stream()
                    .map(SupportedFlinkVersions::stripPatchNumber)
                    .collect(Collectors.toUnmodifiableList());

    public static final String NEWEST = SUPPORTED.get(0);

    public static final String OLDEST = SUPPORTED.get(SUPPORTED.size() - 1);

    private SupportedFlinkVersions() {}

    /** Returns the minor version of the Flink on the class path, such as {@code 1.20}. */
    public static String getCurrentVersion() {
        return FlinkVersion.current().toString();
    }

    /**
     * Returns true if {@code version} precedes {@code other} by major and minor number. Neither
     * needs to be supported.
     */
    static boolean isBefore(String version, String other) {
        return Arrays.compare(parseVersion(version), parseVersion(other)) < 0;
    }

    /**
     * Returns true if the supported minor version {@code targetVersion} may be older than {@code
     * sourceVersion}. An unsupported {@code sourceVersion} is assumed to be newer than all
     * supported versions.
     */
    public static boolean isDowngrade(String sourceVersion, String targetVersion) {
        return !SUPPORTED.contains(sourceVersion) || isBefore(targetVersion, sourceVersion);
    }

    private static int[] parseVersion(String version) {
        return Arrays.stream(version.split("\\.")).limit(2).mapToInt(Integer::parseInt).toArray();
    }

    public static boolean isCurrentVersionSupported() {
        return SUPPORTED.contains(getCurrentVersion());
    }

    /**
     * Throws a {@link ValidationException} that names {@code feature} unless the running Flink
     * version is supported.
     */
    public static void requireSupportedVersion(String feature) {
        if (!isCurrentVersionSupported()) {
            throw new ValidationException(
                    String.format(
                            "%s cannot be used on Flink %s: this scoped-ttl jar supports Flink %s."
                                    + " Run the job on one of those, or do without it.",
                            feature, getCurrentVersion(), String.join(", ", SUPPORTED)));
        }
    }

    /**
     * Returns the minor version of {@code version}, such as {@code 1.20} for {@code 1.20} or {@code
     * 1.20.1}.
     *
     * @throws IllegalArgumentException if {@code version} is not supported
     */
    public static String toMinorVersion(String version) {
        String flinkVersion = stripPatchNumber(version);
        if (!SUPPORTED.contains(flinkVersion)) {
            throw new IllegalArgumentException(
                    "Flink " + version + " is not one of the supported releases, " + SUPPORTED);
        }
        return flinkVersion;
    }

    /**
     * Returns the tested patch version for a minor version such as {@code 1.20}. A patch version
     * such as {@code 1.20.1} is returned unchanged.
     */
    public static String toPatchVersion(String flinkVersion) {
        return flinkVersion.equals(toMinorVersion(flinkVersion))
                ? TESTED_PATCH_VERSIONS.get(SUPPORTED.indexOf(flinkVersion))
                : flinkVersion;
    }

    /**
     * Returns the supported minor version that {@code buildVersion} is a build of, such as {@code
     * 1.20} for {@code 1.20.1-vendor2} or {@code 1.20-SNAPSHOT}, or empty if there is none.
     */
    public static Optional<String> findMinorVersion(String buildVersion) {
        return Optional.of(buildVersion.replaceFirst("^(\\d+\\.\\d+).*", "$1"))
                .filter(SUPPORTED::contains);
    }

    private static String stripPatchNumber(String version) {
        return version.replaceFirst("^(\\d+\\.\\d+)\\.\\d+$", "$1");
    }
}
