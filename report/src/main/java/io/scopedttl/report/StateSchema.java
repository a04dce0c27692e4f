// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.beans.ConstructorProperties;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The schema of an operator's state in a savepoint. Its digests do not depend on the Flink version.
 */
public final class StateSchema {
    /** Additional properties that affect restore compatibility. */
    public enum Trait {
        /** In processing time, timers expire the keys, and the entries have no timestamps. */
        EXPIRED_BY_TIMERS,
        /**
         * The state is a list stored as one value. A restore treats it as list state, and therefore
         * cannot add or remove its timestamp.
         */
        LIST_AS_VALUE,
        /** The entries have no timestamps, whatever the retention. */
        NO_TIMESTAMPS,
        /** The operator uses Flink's asynchronous state API. */
        ASYNCHRONOUS,
        /** The maximum parallelism is configured explicitly, and is not read from the savepoint. */
        FIXED_MAX_PARALLELISM
    }

    @JsonProperty("key")
    private final String keyDigest;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("states")
    private final Map<String, String> stateDigests;

    @JsonProperty("parallelism")
    private final int parallelism;

    @JsonProperty("maxParallelism")
    private final int maxParallelism;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("traits")
    private final List<Trait> traits;

    @ConstructorProperties({"key", "states", "parallelism", "maxParallelism", "traits"})
    public StateSchema(
            String keyDigest,
            @Nullable Map<String, String> stateDigests,
            int parallelism,
            int maxParallelism,
            @Nullable List<Trait> traits) {
        this.keyDigest = Objects.requireNonNull(keyDigest, "key");
        this.stateDigests = stateDigests == null ? Map.of() : new TreeMap<>(stateDigests);
        this.parallelism = parallelism;
        this.maxParallelism = maxParallelism;
        this.traits = traits == null ? List.of() : List.copyOf(traits);
    }

    /** Returns a digest of the key types; empty if the state is not keyed. */
    public String getKeyDigest() {
        return keyDigest;
    }

    /** Returns the type digest of each state by state name; empty for a connector. */
    public Map<String, String> getStateDigests() {
        return Collections.unmodifiableMap(stateDigests);
    }

    public int getParallelism() {
        return parallelism;
    }

    public int getMaxParallelism() {
        return maxParallelism;
    }

    public boolean hasTrait(Trait trait) {
        return traits.contains(trait);
    }
}
