// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.util.stream.Collectors.toList;

import io.scopedttl.report.HintSite;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes to make to the hints of one query block. */
final class SiteChange {
    final HintSite site;
    @Nullable Retention scopeRetention;
    boolean removesScope;

    /**
     * True if a hint was inserted here and covered no state, so that none is to preserve a
     * retention.
     */
    boolean isWithdrawn;

    final Map<String, Retention> inputRetentions = new LinkedHashMap<>();

    /** The durations whose arguments are to be removed from the keyed hint. */
    final Set<Duration> removedInputDurations = new HashSet<>();

    SiteChange(HintSite site) {
        this.site = site;
    }

    /** Returns the retentions that this change writes, for the scope and for inputs. */
    List<Retention> getRetentions() {
        return Stream.concat(Stream.ofNullable(scopeRetention), inputRetentions.values().stream())
                .collect(toList());
    }

    /**
     * Removes the keyed arguments with {@code ttl}, which Flink ignores here. The scope gets the
     * retention of those that a finding has requested.
     */
    void removeKeyedArguments(Duration ttl) {
        removedInputDurations.add(ttl);
        for (String alias : List.copyOf(inputRetentions.keySet())) {
            mergeRetention(alias, Objects.requireNonNull(inputRetentions.remove(alias)), true);
        }
    }

    void withdrawScopeRetention() {
        scopeRetention = null;
        isWithdrawn = true;
    }

    SiteChange copy() {
        SiteChange copy = new SiteChange(site);
        copy.scopeRetention = scopeRetention;
        copy.removesScope = removesScope;
        copy.isWithdrawn = isWithdrawn;
        copy.inputRetentions.putAll(inputRetentions);
        copy.removedInputDurations.addAll(removedInputDurations);
        return copy;
    }

    /**
     * Merges {@code requested} into the retention of the input {@code requestedAlias}, or of the
     * scope if that is null. An existing retention changes only if {@code isRequired}. TTLs only
     * increase and options are only added, so that the search terminates.
     */
    void mergeRetention(@Nullable String requestedAlias, Retention requested, boolean isRequired) {
        String alias = removedInputDurations.contains(requested.getTtl()) ? null : requestedAlias;
        Retention existing = alias == null ? scopeRetention : inputRetentions.get(alias);
        if (existing != null && !isRequired) {
            return;
        }
        Retention merged = existing == null ? requested : combineRetentions(existing, requested);
        if (alias == null) {
            scopeRetention = merged;
        } else {
            inputRetentions.put(alias, merged);
        }
    }

    /**
     * Returns the longer retention with the options of both. A retention of never gets no option
     * from an expiring one. It retains its own, as they apply to the inputs of a keyed hint.
     */
    private static Retention combineRetentions(Retention first, Retention second) {
        Retention longer = first.isLongerThan(second) ? first : second;
        Retention shorter = first.isLongerThan(second) ? second : first;
        return longer.isNever() == shorter.isNever()
                ? longer.withOptions(shorter.getOptions())
                : longer;
    }
}
