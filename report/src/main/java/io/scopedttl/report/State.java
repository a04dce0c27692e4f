// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.runtime.Retention;
import java.beans.ConstructorProperties;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The state that an operator stores for one input, and its retention. */
public final class State {
    /** The source of a state's retention. */
    public enum Origin {
        /** The operator's fragment. */
        FRAGMENT,
        /** Flink's keyed hint names this input, or a table-ttl setting acts as one. */
        KEYED_HINT,
        /**
         * Flink's keyed hint names only other inputs of this multi-join, which disables expiry for
         * this input.
         */
        UNNAMED_INPUT,
        /**
         * Extended, because a keyed hint makes a join in the same scope retain this operator's rows
         * for that duration.
         */
        KEYED_JOIN,
        /** Extended, because a join in the same scope refreshes this operator's rows on read. */
        REFRESHING_JOIN,
        /**
         * Extended, because each match refreshes this operator's rows in a join in the same scope.
         */
        MATCHING_JOIN,
        /**
         * Extended, because the watermark of a join in the same scope can lag behind this
         * operator's.
         */
        LAGGING_JOIN,
        /**
         * The fragment has RETRACT_ON_EXPIRY. Only the operators on its inputs have a duration, and
         * the others keep a row until it is retracted.
         */
        RETRACTING_SCOPE,
        /**
         * The state never expires, because Flink ignores the retention under the current
         * configuration.
         */
        IGNORED
    }

    /** Additional properties that determine whether a retention is safe. */
    public enum Trait {
        /** The state size is independent of the input size, for example a single row. */
        BOUNDED,
        /** The join input has a unique key, so a row replaces the previous row with that key. */
        UNIQUE_KEY,
        /** The join input has at most one row per join key. */
        ONE_ROW_PER_KEY,
        /** Rows of the join input are only replaced by upserts, and never retracted. */
        ONLY_REPLACED,
        /** All upstream sources replay a bounded range of historical data. */
        REPLAYED,
        /**
         * Flink's built-in TTL expires the state, because the statement has no hint or the runtime
         * is disabled.
         */
        STOCK_EXPIRY,
        /** The join result indicates for each row of this input whether it has a match. */
        OUTER_SIDE,
        /** The input derives only from constants and bounded sources. */
        FINITE,
        /** The operator supports EVENT_TIME. */
        CAN_USE_EVENT_TIME,
        /** One idle source partition would block the watermark indefinitely. */
        WAITS_FOR_IDLE_SOURCES,
        /** The operator emits updates, although Flink plans it as insert-only. */
        UNDECLARED_UPDATES,
        /** The operator is a deduplication by row time, which emits nothing for an older row. */
        ORDERED_BY_ROW_TIME
    }

    private static final Retention TEN_YEARS = Retention.of(Duration.ofDays(3650));

    @JsonProperty("key")
    private final List<String> keyColumns;

    @JsonProperty("retention")
    private final Retention retention;

    @JsonProperty("origin")
    private final Origin origin;

    @JsonProperty("traits")
    private final List<Trait> traits;

    @JsonProperty("lengthenedFor")
    private final @Nullable Integer extendingJoinId;

    @JsonProperty("from")
    private final @Nullable FromItem fromItem;

    @JsonProperty("setting")
    private final @Nullable String settingKey;

    /** Creates a state to which no table-ttl setting applies. */
    public State(
            List<String> keyColumns,
            Retention retention,
            Origin origin,
            List<Trait> traits,
            @Nullable Integer extendingJoinId,
            @Nullable FromItem fromItem) {
        this(keyColumns, retention, origin, traits, extendingJoinId, fromItem, null);
    }

    @ConstructorProperties({
        "key",
        "retention",
        "origin",
        "traits",
        "lengthenedFor",
        "from",
        "setting"
    })
    public State(
            List<String> keyColumns,
            Retention retention,
            Origin origin,
            List<Trait> traits,
            @Nullable Integer extendingJoinId,
            @Nullable FromItem fromItem,
            @Nullable String settingKey) {
        this.keyColumns = List.copyOf(keyColumns);
        this.retention = Objects.requireNonNull(retention, "retention");
        this.origin = Objects.requireNonNull(origin, "origin");
        this.traits = List.copyOf(traits);
        this.extendingJoinId = extendingJoinId;
        this.fromItem = fromItem;
        this.settingKey = settingKey;
    }

    /**
     * Returns the key of the table-ttl setting that acts as the keyed hint of {@link
     * Origin#KEYED_HINT} or {@link Origin#KEYED_JOIN}, or null if there is none.
     */
    public @Nullable String getSettingKey() {
        return settingKey;
    }

    /** Returns the FROM clause item of this input, or null if the input is not a single item. */
    public @Nullable FromItem getFromItem() {
        return fromItem;
    }

    /** Returns the name of this input in a keyed hint; empty if a keyed hint cannot refer to it. */
    public Optional<String> findAlias() {
        return Optional.ofNullable(fromItem).map(FromItem::getAlias);
    }

    /**
     * Returns the change that gives only this input {@code newRetention}; empty if it has no alias.
     */
    public Optional<RetentionChange> createKeyedChange(Retention newRetention, boolean required) {
        if (fromItem == null || fromItem.getAlias() == null) {
            return Optional.empty();
        }
        return Optional.of(
                new RetentionChange(
                        fromItem.getSelectSite(), fromItem.getAlias(), newRetention, required));
    }

    /** Returns the key columns; empty if all rows have the same key. */
    public List<String> getKeyColumns() {
        return keyColumns;
    }

    public Retention getRetention() {
        return retention;
    }

    public Origin getOrigin() {
        return origin;
    }

    /**
     * Returns the ID of the join for which the retention was extended, or null if it was not
     * extended.
     */
    public @Nullable Integer getExtendingJoinId() {
        return extendingJoinId;
    }

    /** Returns {@link #toEffectiveRetention} of this state's retention. */
    public Retention getEffectiveRetention() {
        return toEffectiveRetention(retention);
    }

    /** Returns {@code Retention.NEVER} for ten years or more, and otherwise {@code retention}. */
    public static Retention toEffectiveRetention(Retention retention) {
        return TEN_YEARS.isLongerThan(retention) ? retention : Retention.NEVER;
    }

    public boolean hasTrait(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns true if the state's size can grow with an unbounded input. */
    public boolean canGrow() {
        return !hasTrait(Trait.BOUNDED) && !hasTrait(Trait.FINITE);
    }
}
