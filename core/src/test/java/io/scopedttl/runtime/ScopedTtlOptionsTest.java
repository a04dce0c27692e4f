// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

import static io.scopedttl.runtime.Retention.Option.EVENT_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class ScopedTtlOptionsTest {
    @Test
    void enablesRuntimeAndSamplingByDefault() {
        Configuration config = new Configuration();

        assertThat(config.get(ScopedTtlOptions.RUNTIME_ENABLED)).isTrue();
        assertThat(config.get(ScopedTtlOptions.SAMPLE_ENABLED)).isTrue();
        assertThat(config.get(ScopedTtlOptions.IGNORED_FINDINGS)).isEmpty();
        assertThat(config.getOptional(ScopedTtlOptions.CACHE_SIZE)).isEmpty();
    }

    @Test
    void readsDocumentedKeys() {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "scoped-ttl.runtime.enabled",
                                "false",
                                "scoped-ttl.sample.enabled",
                                "false",
                                "scoped-ttl.check.ignore",
                                "a,b",
                                "scoped-ttl.rocksdb.cache-size",
                                "2 kb"));

        assertThat(config.get(ScopedTtlOptions.RUNTIME_ENABLED)).isFalse();
        assertThat(config.get(ScopedTtlOptions.SAMPLE_ENABLED)).isFalse();
        assertThat(config.get(ScopedTtlOptions.IGNORED_FINDINGS)).isEqualTo("a,b");
        assertThat(config.get(ScopedTtlOptions.CACHE_SIZE).getBytes()).isEqualTo(2048);
    }

    @Test
    void namesCauseAndRuntimeOptionInMessages() {
        assertThat(ScopedTtlOptions.formatConflictMessage("'x' = 'y'"))
                .contains("under 'x' = 'y'", "'scoped-ttl.runtime.enabled' = 'false'");
        assertThat(ScopedTtlOptions.formatRuntimeRequiredMessage(EVENT_TIME))
                .contains("EVENT_TIME", "'scoped-ttl.runtime.enabled' = 'false'");
    }
}
