// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Models one partition of a Top-N or a limit. Any choice among tied rows is valid. */
final class TopNModel extends KeyModel {
    /**
     * The size, sort order and input of a ranking.
     *
     * @param firstRank 1, or {@code size} if only the last rank is selected
     * @param inputFieldCount the number of input columns; the output may append the rank
     * @param upsertKey the key by which an input row replaces another, or null
     */
    record RankSpec(
            int firstRank,
            int size,
            Comparator<List<Object>> order,
            int inputFieldCount,
            int[] upsertKey) {
        static RankSpec of(OperatorDescription rank) {
            Comparator<List<Object>> order = (a, b) -> 0;

            for (String item : rank.getAttributeList("orderBy")) {
                int column = rank.getColumnIndex(item.split(" ")[0]);
                Comparator<Long> values = Comparator.nullsFirst(Comparator.<Long>naturalOrder());
                if (!item.startsWith("pt ")) {

                    order =
                            order.thenComparing(
                                    row -> (Long) row.get(column),
                                    item.endsWith("DESC") ? values.reversed() : values);
                }
            }
            String size =
                    rank.getAttribute("fetch")
                            + rank.getAttribute("rankRange").replaceAll(".*=", "");
            Matcher key =
                    Pattern.compile("UpdateFastStrategy\\[(.*?)]")
                            .matcher(rank.node().description());
            return new RankSpec(
                    rank.getAttribute("rankRange").matches("rankStart=[2-9].*")
                            ? Integer.parseInt(size)
                            : 1,
                    Integer.parseInt(size),
                    order,
                    rank.node().getInput(0).rowType().getFieldCount(),
                    key.find()
                            ? Stream.of(key.group(1).split(","))
                                    .mapToInt(Integer::parseInt)
                                    .toArray()
                            : null);
        }
    }

    private record Entry(List<Object> row, int arrivalTick) {}

    private final RankSpec rankSpec;
    private final ExpiryTimeline timeline;
    private final List<Entry> entries = new ArrayList<>();

    /** Keyed by sort order, because Flink stores tied rows as one value. */
    private final Map<List<Object>, Integer> lastAccessTicks;

    private List<List<Object>> previousResult = new ArrayList<>();

    TopNModel(RankSpec rankSpec, ExpiryTimeline timeline) {
        this.rankSpec = rankSpec;
        this.timeline = timeline;
        lastAccessTicks = new TreeMap<>(rankSpec.order);
    }

    @Override
    void applyChange(RowChange change, int tick) {
        List<Object> row = change.row();
        lastAccessTicks.put(row, tick);
        int oldIndex =
                entries.stream()
                        .map(entry -> getInputIdentity(entry.row))
                        .toList()
                        .lastIndexOf(getInputIdentity(row));
        if (oldIndex >= 0 && (!change.isAccumulate() || rankSpec.upsertKey != null)) {
            List<Object> oldRow = entries.remove(oldIndex).row;
            previousResult.remove(oldRow);
            // With an upsert key, Flink assumes that a row's sort key only improves.
            isUnconstrained =
                    rankSpec.upsertKey != null
                            && (!change.isAccumulate() || rankSpec.order.compare(row, oldRow) > 0);
        } else if (!change.isAccumulate()) {
            isUnconstrained = !entries.isEmpty();
        }
        if (change.isAccumulate()) {
            entries.add(new Entry(row, tick));
        }
    }

    @Override
    void refreshEntries(List<Object> row, int tick) {
        boolean isRanked = previousResult.contains(row);
        lastAccessTicks.computeIfPresent(
                row,
                (key, accessTick) ->
                        !isRanked && timeline.mustBeExpired(accessTick, tick) ? accessTick : tick);
        entries.replaceAll(entry ->
                entry.row.equals(row) && !timeline.mayBeExpired(entry.arrivalTick, tick)
                        ? new Entry(row, tick)
                        : entry);
    }

    @Override
    void checkOutput(List<RowChange> out, int tick) throws OutputMismatchException {
        List<List<Object>> result =
                new ArrayList<>(
                        resultRows.stream().map(this::toInputRow).sorted(rankSpec.order).toList());
        if (rankSpec.firstRank > 1) {
            checkLastRank(result, tick);
            return;
        }
        checkRanks(result);
        previousResult.forEach(row -> lastAccessTicks.put(row, tick));
        List<List<Object>> candidates = new ArrayList<>(entries.stream().map(Entry::row).toList());
        for (List<Object> row : result) {
            if (!candidates.remove(row)) {
                throw new OutputMismatchException(
                        "result row is not in the state", row + " is in " + resultRows);
            } else if (timeline.mustBeExpired(lastAccessTicks.get(row), tick)) {
                throw new OutputMismatchException(
                        "result row must have expired", row + " is in " + resultRows);
            }
        }
        List<List<Object>> missing = getGuaranteedRows(tick);
        result.forEach(missing::remove);
        for (List<Object> row : missing) {
            if (result.size() < rankSpec.size
                    || rankSpec.order.compare(row, result.get(result.size() - 1)) < 0) {
                throw new OutputMismatchException(
                        "unexpired row is missing", row + " is not in " + resultRows);
            }
        }
        out.forEach(change -> lastAccessTicks.put(toInputRow(change.row()), tick));
        previousResult = result;
    }

    /** Checks a result that does not show the rows before it, which must be retained too. */
    private void checkLastRank(List<List<Object>> result, int tick) throws OutputMismatchException {
        List<List<Object>> possibleRows =
                entries.stream().map(Entry::row).sorted(rankSpec.order).toList();
        List<List<Object>> guaranteedRows =
                getGuaranteedRows(tick).stream().sorted(rankSpec.order).toList();
        int index = rankSpec.size - 1;
        boolean isValid =
                result.isEmpty()
                        ? guaranteedRows.size() <= index
                        : result.size() == 1
                                && possibleRows.size() > index
                                && possibleRows.contains(result.get(0))
                                && rankSpec.order.compare(possibleRows.get(index), result.get(0))
                                        <= 0
                                && (guaranteedRows.size() <= index
                                        || rankSpec.order.compare(
                                                        result.get(0), guaranteedRows.get(index))
                                                <= 0);
        if (!isValid) {
            throw new OutputMismatchException(
                    "incorrect row at the selected rank", result + " of " + possibleRows);
        }
        List<List<Object>> rankedRows = possibleRows.stream().limit(rankSpec.size).toList();
        previousResult =
                new ArrayList<>(
                        rankedRows.equals(guaranteedRows.stream().limit(rankSpec.size).toList())
                                ? rankedRows
                                : List.of());
    }

    private void checkRanks(List<List<Object>> sorted) throws OutputMismatchException {
        boolean isValid = resultRows.size() <= rankSpec.size;
        Set<Object> seenRanks = new HashSet<>();
        for (List<Object> row : resultRows) {
            if (row.size() > rankSpec.inputFieldCount) {
                long rank = (Long) row.get(rankSpec.inputFieldCount);
                isValid &=
                        seenRanks.add(rank)
                                && rank <= sorted.size()
                                && rankSpec.order.compare(row, sorted.get((int) rank - 1)) == 0;
            }
        }
        if (!isValid) {
            throw new OutputMismatchException("incorrect rank numbers", "actual " + resultRows);
        }
    }

    /**
     * Returns the rows that must not have expired: recent rows, and those in the previous result.
     */
    private List<List<Object>> getGuaranteedRows(int tick) {
        List<List<Object>> retainedRows =
                new ArrayList<>(
                        entries.stream()
                                .filter(entry -> !timeline.mayBeExpired(entry.arrivalTick, tick))
                                .map(Entry::row)
                                .toList());
        List<List<Object>> older = new ArrayList<>(previousResult);
        retainedRows.forEach(older::remove);
        retainedRows.addAll(older);
        return retainedRows;
    }

    @Override
    Object getRowIdentity(List<Object> row) {
        if (row.size() > rankSpec.inputFieldCount) {
            return row.get(rankSpec.inputFieldCount);
        }
        return rankSpec.size == rankSpec.firstRank ? this : getInputIdentity(row);
    }

    @Override
    boolean repeatsResult() {
        return false;
    }

    private List<Object> getInputIdentity(List<Object> row) {
        return rankSpec.upsertKey == null ? row : RowChange.projectRow(row, rankSpec.upsertKey);
    }

    private List<Object> toInputRow(List<Object> output) {
        return output.subList(0, rankSpec.inputFieldCount);
    }
}
