// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.release.SupportedFlinkVersions;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** The source and target Flink versions and state backends of a savepoint restore. */
final class RestoreEnvironment {
    /** The Flink version assumed for a saved report that does not specify one. */
    private static final String DEFAULT_FLINK_VERSION = "2.3";

    private final @Nullable String sourceVersion;
    private final @Nullable String plannerVersion;
    private final String targetVersion;
    final String sourceBackend;
    final String backend;

    /** A null {@code flinkVersion} or {@code backend} defaults to that of {@code newJob}. */
    RestoreEnvironment(
            Job oldJob,
            Job newJob,
            @Nullable String flinkVersion,
            Target.@Nullable Backend backend) {
        sourceVersion = oldJob.getFlinkVersion();
        plannerVersion = newJob.getFlinkVersion();
        this.targetVersion =
                SupportedFlinkVersions.toMinorVersion(
                        ObjectUtils.firstNonNull(
                                flinkVersion, plannerVersion, DEFAULT_FLINK_VERSION));
        this.backend =
                backend == null
                        ? Objects.requireNonNullElse(
                                newJob.getBackend(), getBackendName(Target.DEFAULT.getBackend()))
                        : getBackendName(backend);
        // Unless the two jobs specify different backends, both are assumed to use the target
        // backend.
        String oldJobBackend = oldJob.getBackend();
        sourceBackend =
                oldJobBackend == null
                                || newJob.getBackend() == null
                                || oldJobBackend.equals(newJob.getBackend())
                        ? this.backend
                        : oldJobBackend;
    }

    private static String getBackendName(Target.Backend backend) {
        return backend.name().toLowerCase(Locale.ROOT);
    }

    /** Parses {@code backend}; returns empty for a third-party backend. */
    static Optional<Target.Backend> parseBackend(String backend) {
        return Optional.ofNullable(EnumUtils.getEnumIgnoreCase(Target.Backend.class, backend));
    }

    /** Returns the restore target, or empty for a third-party backend. */
    Optional<Target> findTarget() {
        return parseBackend(backend).map(parsedBackend -> Target.of(targetVersion, parsedBackend));
    }

    /**
     * Returns the reason why the two plans cannot predict this restore, with a suggested fix, or
     * empty if they can.
     */
    Optional<String> findRejectionReason() {
        if (!targetVersion.equals(
                Objects.requireNonNullElse(plannerVersion, DEFAULT_FLINK_VERSION))) {
            return Optional.of(
                    "the new job was planned with "
                            + (plannerVersion == null
                                    ? "a release that its report does not name"
                                    : "Flink " + plannerVersion)
                            + ", and each release has plans of its own; plan it with Flink "
                            + targetVersion);
        } else if (sourceVersion == null && !targetVersion.equals(DEFAULT_FLINK_VERSION)) {
            return Optional.of(
                    "the old report does not name the release that planned it, and each release has plans of its own;"
                            + " make it again from the old SQL, with the release that runs it");
        } else if (sourceVersion != null
                && SupportedFlinkVersions.isDowngrade(sourceVersion, targetVersion)) {
            return Optional.of(
                    "the old job was planned with Flink "
                            + sourceVersion
                            + ", whose savepoints an earlier release need not read; if it runs on another release, plan it with that one,"
                            + " or else try the restore on a copy");
        }
        return Optional.empty();
    }

    boolean hasFlinkVersionChange() {
        return sourceVersion != null
                && plannerVersion != null
                && !sourceVersion.equals(plannerVersion);
    }

    boolean hasBackendChange() {
        return !sourceBackend.equals(backend);
    }

    /** Describes the source and target environments as a sentence prefix. */
    @Override
    public String toString() {
        String to = "Flink " + targetVersion + " with " + backend;
        String from = hasFlinkVersionChange() ? sourceVersion : targetVersion;
        return hasFlinkVersionChange() || hasBackendChange()
                ? "From Flink " + from + " with " + sourceBackend + " to " + to
                : "On " + to;
    }
}
