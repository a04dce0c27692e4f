// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The configuration options of scoped-ttl. */
public final class ScopedTtlOptions {
    public static final ConfigOption<Boolean> RUNTIME_ENABLED =
            ConfigOptions.key("scoped-ttl.runtime.enabled")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Whether hinted statements expire their state with scoped-ttl's runtime."
                                    + " If not, they run on plain Flink operators with the hinted"
                                    + " retentions.");

    public static final ConfigOption<String> IGNORED_FINDINGS =
            ConfigOptions.key("scoped-ttl.check.ignore")
                    .stringType()
                    .defaultValue("")
                    .withDescription(
                            "The codes of the findings not to report, separated by commas.");

    public static final ConfigOption<MemorySize> CACHE_SIZE =
            ConfigOptions.key("scoped-ttl.rocksdb.cache-size")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "The heap memory that scoped-ttl may use in each slot, on any state backend: for the caches and key filters in front of RocksDB, the samples, and the keys that are tracked for keep-alives. By default it is a sixteenth of the slot's share of the heap, and at most 64 MB.");

    public static final ConfigOption<Boolean> SAMPLE_ENABLED =
            ConfigOptions.key("scoped-ttl.sample.enabled")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Whether each operator follows a sample of its entries past their expiry, for its metrics and for advice.");

    private ScopedTtlOptions() {}

    /** Returns the error message for a Flink {@code setting} that the runtime does not support. */
    public static String formatConflictMessage(String setting) {
        return String.format(
                "A statement with STATE_TTL hints cannot expire its state under %s. Change that"
                        + " setting, or set '%s' = 'false' to get Flink's own expiry.",
                setting, RUNTIME_ENABLED.key());
    }

    /**
     * Returns the error message for a hint {@code option} that is unavailable while the runtime is
     * disabled.
     */
    public static String formatRuntimeRequiredMessage(Retention.Option option) {
        return option + " cannot hold under '" + RUNTIME_ENABLED.key() + "' = 'false'";
    }
}
