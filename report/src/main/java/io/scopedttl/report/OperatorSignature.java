// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.beans.ConstructorProperties;
import java.util.List;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The properties that determine whether an operator can restore another operator's state from a
 * savepoint.
 */
public final class OperatorSignature {
    @JsonProperty("operatorIds")
    private final List<String> operatorIds;

    @JsonProperty("layout")
    private final String layoutDigest;

    @JsonProperty("logic")
    private final String logicDigest;

    @JsonProperty("storage")
    private final @Nullable StateSchema stateSchema;

    @JsonProperty("meaning")
    private final @Nullable String semanticDigest;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("followers")
    private final List<String> statelessSuccessorIds;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonProperty("writers")
    private final List<String> writerIds;

    @ConstructorProperties({
        "operatorIds",
        "layout",
        "logic",
        "storage",
        "meaning",
        "followers",
        "writers"
    })
    public OperatorSignature(
            List<String> operatorIds,
            String layoutDigest,
            String logicDigest,
            @Nullable StateSchema stateSchema,
            @Nullable String semanticDigest,
            @Nullable List<String> statelessSuccessorIds,
            @Nullable List<String> writerIds) {
        this.writerIds = writerIds == null ? List.of() : List.copyOf(writerIds);
        this.operatorIds = List.copyOf(operatorIds);
        this.layoutDigest = Objects.requireNonNull(layoutDigest, "layout");
        this.logicDigest = Objects.requireNonNull(logicDigest, "logic");
        this.stateSchema = stateSchema;
        this.semanticDigest = semanticDigest;
        this.statelessSuccessorIds =
                statelessSuccessorIds == null ? List.of() : List.copyOf(statelessSuccessorIds);
    }

    /**
     * Returns the operator IDs under which a savepoint stores the state. Empty if the operator is
     * stateless or the IDs are unknown.
     */
    public List<String> getOperatorIds() {
        return operatorIds;
    }

    /**
     * Returns a digest of the operator's input and state types. It is compared only if a report has
     * no {@link #stateSchema}.
     */
    public String getLayoutDigest() {
        return layoutDigest;
    }

    /**
     * Returns a digest of the operator's computation. It depends on the Flink version and on column
     * names.
     */
    public String getLogicDigest() {
        return logicDigest;
    }

    /**
     * Returns the state schema, or null if the operator is stateless or a saved report lacks this
     * field.
     */
    public @Nullable StateSchema getStateSchema() {
        return stateSchema;
    }

    /**
     * Returns a digest of the state's semantics in terms of the columns of the job's tables, or
     * null if the operator is stateless or a saved report lacks this field.
     */
    public @Nullable String getSemanticDigest() {
        return semanticDigest;
    }

    /** Returns the IDs of the stateless operators directly downstream, such as filters. */
    public List<String> getStatelessSuccessorIds() {
        return statelessSuccessorIds;
    }

    /** Returns the IDs of a sink's writer operators, if its connector can store state in them. */
    public List<String> getWriterIds() {
        return writerIds;
    }
}
