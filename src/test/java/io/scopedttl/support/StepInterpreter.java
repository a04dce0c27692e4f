// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.TimeUtils;

/**
 * Executes textual test steps on a running job. Semicolons separate the steps of a line.
 *
 * <pre>
 * cdc -D 1,a,7 2,a,null   sends rows (id, k, v) with the row kind -D to the table cdc
 * wait 50m                advances processing time by 50 minutes
 * at 3h                   sets the event time of subsequent rows
 * watermark 3h            sets the event time, and emits it as a watermark
 * table a,1 | b,2         asserts that the changelog materializes to these rows, in any order
 * 5 times: ...            repeats the rest of the line, replacing # with 1 to 5
 * </pre>
 */
public final class StepInterpreter {
    private static final String REPEAT_SEPARATOR = " times: ";

    private final ClockedJob job;
    private String lastTable = "";

    public StepInterpreter(ClockedJob job) {
        this.job = job;
    }

    public void executeLine(String line) throws Exception {
        for (String step : splitSteps(line)) {
            executeStep(step);
        }
    }

    /**
     * Applies only the clock changes and the expected table of {@code line}, as if a previous job
     * had executed it.
     */
    void fastForwardLine(String line) throws Exception {
        for (String step : splitSteps(line)) {
            switch (parseCommand(step)) {
                case "wait", "at" -> executeStep(step);
                case "watermark" -> job.setEventTime(parseDuration(step));
                case "table" -> job.resetTable(parseRows(parseArgument(step)));
                default -> {}
            }
        }
    }

    /** Parses {@code table} into rows in the format of {@link ClockedJob#collectTable}. */
    public static List<String> parseRows(String table) {
        return Arrays.stream(StringUtils.split(table, '|'))
                .map(row -> row.strip().replace(",", ", "))
                .sorted()
                .toList();
    }

    private static List<String> splitSteps(String line) {
        Stream<String> rounds =
                line.contains(REPEAT_SEPARATOR)
                        ? IntStream.rangeClosed(1, Integer.parseInt(parseCommand(line)))
                                .mapToObj(n ->
                                        StringUtils.substringAfter(line, REPEAT_SEPARATOR)
                                                .replace("#", "" + n))
                        : Stream.of(line);
        return rounds.flatMap(round -> Arrays.stream(round.split(";"))).map(String::strip).toList();
    }

    private void executeStep(String step) throws Exception {
        switch (parseCommand(step)) {
            case "wait" -> job.drainAndAdvanceClock(parseDuration(step));
            case "at" -> job.setEventTime(parseDuration(step));
            case "watermark" ->
                    job.drainAndAdvanceClock(Duration.ZERO)
                            .setEventTime(parseDuration(step))
                            .sendWatermark()
                            .drainAndAdvanceClock(Duration.ZERO);
            case "table" ->
                    assertThat(job.collectTable())
                            .as(step)
                            .isEqualTo(parseRows(parseArgument(step)));
            default -> sendRows(parseCommand(step), parseArgument(step).split(" "));
        }
    }

    private void sendRows(String table, String[] kindAndRows) throws Exception {
        assertThat(table).isIn(InMemoryTables.NAMES);
        // A join may read its inputs in any order.
        if (!lastTable.isEmpty() && !table.equals(lastTable)) {
            job.drainAndAdvanceClock(Duration.ZERO);
        }
        lastTable = table;
        RowKind kind =
                Arrays.stream(RowKind.values())
                        .filter(candidate -> candidate.shortString().equals(kindAndRows[0]))
                        .findFirst()
                        .orElseThrow();
        for (int i = 1; i < kindAndRows.length; i++) {
            String[] fields = kindAndRows[i].split(",");
            Integer v = fields[2].equals("null") ? null : Integer.valueOf(fields[2]);
            job.sendRow(kind, table, Integer.parseInt(fields[0]), fields[1], v);
        }
    }

    private static String parseCommand(String step) {
        return StringUtils.substringBefore(step, " ");
    }

    private static String parseArgument(String step) {
        return StringUtils.substringAfter(step, " ");
    }

    private static Duration parseDuration(String step) {
        return TimeUtils.parseDuration(parseArgument(step));
    }
}
