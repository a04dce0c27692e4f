// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A one-to-one matching of two lists, built in passes. Each pass pairs only items that the earlier
 * passes left unmatched.
 */
public final class ListMatcher<L, R> {
    private final Map<L, R> pairs = new LinkedHashMap<>();
    private final List<L> unmatchedLeft;
    private final List<R> unmatchedRight;

    ListMatcher(List<L> left, List<R> right) {
        unmatchedLeft = new ArrayList<>(left);
        unmatchedRight = new ArrayList<>(right);
    }

    /** Returns a predicate that is true for two items with equal keys. */
    static <T> BiPredicate<T, T> haveEqualKeys(Function<T, ?> keyExtractor) {
        return (left, right) -> keyExtractor.apply(left).equals(keyExtractor.apply(right));
    }

    /**
     * Pairs each unmatched left item with the first unmatched right item that satisfies {@code
     * predicate}.
     */
    ListMatcher<L, R> matchBy(BiPredicate<L, R> predicate) {
        for (L left : List.copyOf(unmatchedLeft)) {
            Optional<R> match =
                    unmatchedRight.stream()
                            .filter(right -> predicate.test(left, right))
                            .findFirst();
            if (match.isPresent()) {
                pairs.put(left, match.get());
                unmatchedLeft.remove(left);
                unmatchedRight.remove(match.get());
            }
        }
        return this;
    }

    /**
     * Excludes the unmatched left items that satisfy {@code predicate} from later passes and from
     * the result.
     */
    void excludeLeft(Predicate<L> predicate) {
        unmatchedLeft.removeIf(predicate);
    }

    /** Returns the pairs in the order in which they were matched. */
    public Map<L, R> getPairs() {
        return Collections.unmodifiableMap(pairs);
    }

    public List<L> getUnmatchedLeft() {
        return List.copyOf(unmatchedLeft);
    }

    public List<R> getUnmatchedRight() {
        return List.copyOf(unmatchedRight);
    }
}
