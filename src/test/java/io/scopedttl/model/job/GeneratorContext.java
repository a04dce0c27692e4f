// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.model.job.Query.Hint;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.Query.View;
import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Collects the hints, views, settings and traits of a query while its SQL is generated. */
final class GeneratorContext {
    final SeededRandom random;
    final long baseTtlMillis;
    final List<Hint> hints = new ArrayList<>();
    final List<View> views = new ArrayList<>();
    final Map<String, String> settings = new TreeMap<>();
    final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final boolean hasMixedRetentions;
    boolean hasOverWindow;
    long watermarkDelayMillis;

    GeneratorContext(long seed) {
        random = new SeededRandom(seed);
        baseTtlMillis = random.chooseOne(64_000L, 3_600_000L);
        hasMixedRetentions = random.nextBoolean(60);
        if (random.nextBoolean(25)) {
            traits.add(Trait.EVENT_TIME);
        }
        if (random.nextBoolean(20)) {
            traits.add(Trait.REFRESH_ON_READ);
        }
    }

    /**
     * Returns the placeholder of a new hint, or often an empty string so that the block inherits
     * its retention.
     */
    String generateOptionalHint() {
        return hasMixedRetentions && random.nextBoolean(60) ? generateHint() : "";
    }

    String generateHint() {
        return "<" + addHint(-1, true) + ">";
    }

    /** Returns the placeholder of a new hint for an operator that supports no options. */
    String generateHintWithoutOptions() {
        return "<" + addHint(-1, false) + ">";
    }

    /** Like {@link #generateOptionalHint}, but the hint may also have the keyed form. */
    String generateJoinHint() {
        return random.nextBoolean(25)
                ? "<" + addHint(random.chooseOne(0L, baseTtlMillis, 8 * baseTtlMillis), true) + ">"
                : generateOptionalHint();
    }

    int addHint(long rightInputMillis, boolean allowsOptions) {
        long millis =
                hasMixedRetentions
                        ? baseTtlMillis * random.chooseOne(1, 1, 1, 2, 2, 4, 0)
                        : baseTtlMillis;
        List<String> options = new ArrayList<>();
        for (Trait option : List.of(Trait.EVENT_TIME, Trait.REFRESH_ON_READ)) {
            if (allowsOptions && millis > 0 && traits.contains(option) && random.nextBoolean(90)) {
                options.add(option.name());
            }
        }
        hints.add(
                new Hint(
                        millis,
                        options,
                        rightInputMillis,
                        random.chooseOne(0.5, 1.0, 2.0, 32.0, 0.0, 0.0)));
        return hints.size() - 1;
    }

    void markExpiresActiveRowsIf(boolean condition) {
        if (condition) {
            traits.add(Trait.EXPIRES_ACTIVE_ROWS);
        }
    }

    void markOrderDependent() {
        traits.add(Trait.DEPENDS_ON_ORDER);
    }

    /** Records an operator that holds rows back for up to {@code delayMillis} of event time. */
    void addWatermarkDelay(long delayMillis) {
        traits.add(Trait.READS_ROW_TIME);
        watermarkDelayMillis += delayMillis;
    }

    void enableDistinctSplit() {
        settings.put("table.optimizer.distinct-agg.split.enabled", "true");
        settings.put("table.optimizer.distinct-agg.split.bucket-num", "2");
    }

    static String formatInterval(long millis) {
        return "INTERVAL '%d:%02d' MINUTE(3) TO SECOND"
                .formatted(millis / 60_000, millis / 1000 % 60);
    }
}
