// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.settings;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The expiry settings of one operator, which the planner passes to the runtime. */
public final class ExpirySettings implements Serializable {
    private static final long serialVersionUID = 1L;

    private final OperatorKind kind;
    private final List<Retention> retentions;
    private final KeepAlivePolicy keepAlive;
    private final boolean receivesKeepAlives;
    private final Set<Integer> listedDistinctIndexes;
    private final @Nullable RowType mutableResultType;

    private final SamplingSettings sampling;
    private Set<String> scopedStateNames = Set.of();
    private @Nullable BucketSettings buckets;
    private Set<Integer> summedCountIndexes = Set.of();
    private boolean hasRowKeyConsumers;
    private boolean isBehindExpiringJoin;
    private final JoinChangelog joinChangelog;

    public ExpirySettings(
            OperatorKind kind,
            List<Retention> retentions,
            KeepAlivePolicy keepAlive,
            boolean receivesKeepAlives,
            Set<Integer> listedDistinctIndexes,
            @Nullable RowType mutableResultType,
            SamplingSettings sampling,
            JoinChangelog joinChangelog) {
        this.joinChangelog = joinChangelog;
        this.sampling = sampling;

        this.kind = kind;
        this.retentions = List.copyOf(retentions);
        this.keepAlive = keepAlive;
        this.receivesKeepAlives = receivesKeepAlives;
        this.listedDistinctIndexes = Set.copyOf(listedDistinctIndexes);
        this.mutableResultType = mutableResultType;
    }

    public OperatorKind getKind() {
        return kind;
    }

    /**
     * Returns one retention for each stateful input. A local aggregate has the retention of its
     * next phase.
     */
    public List<Retention> getRetentions() {
        return retentions;
    }

    public KeepAlivePolicy getKeepAlive() {
        return keepAlive;
    }

    /**
     * Returns true if an upstream operator can send keep-alives, whatever its current retention.
     */
    public boolean isReceivingKeepAlives() {
        return receivesKeepAlives;
    }

    /**
     * Returns the indexes of the aggregate's DISTINCT sets whose values may appear in its result,
     * as in {@code LISTAGG(DISTINCT v)}. The indexes are those in Flink's state names.
     */
    public Set<Integer> getListedDistinctIndexes() {
        return listedDistinctIndexes;
    }

    /**
     * Returns a group aggregate's result type without its key, if a user-defined function may
     * return an object that it later mutates. Otherwise returns null.
     */
    public @Nullable RowType getMutableResultType() {
        return mutableResultType;
    }

    public JoinChangelog getJoinChangelog() {
        return joinChangelog;
    }

    public SamplingSettings getSampling() {
        return sampling;
    }

    /** Returns the states of a process table function that take its finite retention. */
    public Set<String> getScopedStateNames() {
        return scopedStateNames;
    }

    public void setScopedStateNames(Set<String> names) {
        scopedStateNames = Set.copyOf(names);
    }

    /** Returns null unless the operator's keys are buckets that must expire with their group. */
    public @Nullable BucketSettings getBuckets() {
        return buckets;
    }

    public void setBuckets(BucketSettings buckets) {
        this.buckets = buckets;
    }

    /**
     * Returns the indexes of the calls that add up counts, in the second aggregate of a split one.
     */
    public Set<Integer> getSummedCountIndexes() {
        return summedCountIndexes;
    }

    public void setSummedCountIndexes(Set<Integer> indexes) {
        summedCountIndexes = Set.copyOf(indexes);
    }

    /** Returns true for a Top-N whose consumers may apply its changes by a key without the rank. */
    public boolean hasRowKeyConsumers() {
        return hasRowKeyConsumers;
    }

    public void setRowKeyConsumers(boolean isPresent) {
        hasRowKeyConsumers = isPresent;
    }

    /**
     * Returns true if a join upstream can retract a result that it has not sent, once it has
     * forgotten its rows.
     */
    public boolean isBehindExpiringJoin() {
        return isBehindExpiringJoin;
    }

    public void setBehindExpiringJoin(boolean isBehind) {
        isBehindExpiringJoin = isBehind;
    }

    public boolean hasOption(Retention.Option option) {
        return retentions.stream().anyMatch(retention -> retention.hasOption(option));
    }
}
