// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.release.SupportedFlinkVersions;
import java.util.Locale;

/** The Flink version and state backend on which a savepoint is restored. */
public final class Target {
    public static final Target DEFAULT = new Target(SupportedFlinkVersions.NEWEST, Backend.HASHMAP);

    /** Flink's state backends. */
    public enum Backend {
        HASHMAP,
        ROCKSDB,
        FORST
    }

    private final String flinkVersion;
    private final Backend backend;

    private Target(String flinkVersion, Backend backend) {
        this.flinkVersion = flinkVersion;
        this.backend = backend;
    }

    /** Creates a target for a {@code flinkVersion} such as {@code 1.20} or {@code 2.2.1}. */
    public static Target of(String flinkVersion, Backend backend) {
        return new Target(SupportedFlinkVersions.toMinorVersion(flinkVersion), backend);
    }

    public String getFlinkVersion() {
        return flinkVersion;
    }

    public Backend getBackend() {
        return backend;
    }

    /**
     * Returns true if Flink itself can add or remove the per-entry timestamps of state in a
     * restore.
     */
    public boolean canMigrateTtl() {
        FlinkCapability migration =
                backend == Backend.ROCKSDB
                        ? FlinkCapability.ROCKSDB_TTL_MIGRATION
                        : FlinkCapability.HEAP_TTL_MIGRATION;
        return backend != Backend.FORST && migration.isAvailableIn(flinkVersion);
    }

    @Override
    public String toString() {
        return "Flink " + flinkVersion + " with " + backend.name().toLowerCase(Locale.ROOT);
    }
}
