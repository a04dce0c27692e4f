// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.utils.print.PrintStyle;
import org.apache.flink.util.IterableUtils;

/** Prints the results of statements. */
public final class ResultPrinter {
    /** The column in which EXPLAIN and SHOW CREATE return their text. */
    private static final List<String> TEXT_COLUMN = List.of("result");

    private final PrintWriter out;
    private final SecretRedactor secrets;
    private volatile CompletableFuture<Void> tableCompletion =
            CompletableFuture.completedFuture(null);

    public ResultPrinter(PrintWriter out, SecretRedactor secrets) {
        this.out = out;
        this.secrets = secrets;
    }

    /** Returns a future that completes when no query's rows are being printed. */
    public CompletableFuture<Void> getTableCompletion() {
        return tableCompletion;
    }

    /** Prints a query's rows as they arrive. */
    void printRows(TableResultInternal query, boolean printRowKinds, int maxColumnWidth) {
        Iterator<RowData> rows =
                IterableUtils.toStream(query::collectInternal)
                        .peek(row -> requireOpenOutput())
                        .iterator();
        tableCompletion = new CompletableFuture<>();
        try {
            PrintStyle.tableauWithTypeInferredColumnWidths(
                            query.getResolvedSchema(),
                            query.getRowDataToStringConverter(),
                            maxColumnWidth,
                            false,
                            printRowKinds)
                    .print(rows, out);
            out.flush();
        } finally {
            tableCompletion.complete(null);
        }
    }

    /**
     * Throws if the output is closed. Otherwise an unbounded query would keep running after the
     * reader has closed the pipe.
     */
    private void requireOpenOutput() {
        if (out.checkError()) {
            throw new IllegalStateException("Cannot write to standard output");
        }
    }

    void printResult(TableResultInternal result) {
        printResult(
                result.getResolvedSchema().getColumnNames(),
                IterableUtils.toStream(result::collectInternal)
                        .map(row -> List.of(result.getRowDataToStringConverter().convert(row)))
                        .collect(toList()));
    }

    public void printResult(List<String> columns, List<List<String>> rows) {
        String text =
                columns.equals(TEXT_COLUMN)
                        ? rows.stream()
                                .map(row -> row.get(0) + System.lineSeparator())
                                .collect(joining())
                        : formatTable(columns, rows, Integer.MAX_VALUE);
        out.print(secrets.redactSecrets(text));
        out.flush();
    }

    /** Formats {@code rows} as a table in the style of Flink's query results. */
    public static String formatTable(
            List<String> columns, List<List<String>> rows, int maxColumnWidth) {
        StringWriter text = new StringWriter();
        ResolvedSchema schema =
                ResolvedSchema.physical(
                        columns, Collections.nCopies(columns.size(), DataTypes.STRING()));
        PrintStyle style =
                PrintStyle.tableauWithDataInferredColumnWidths(
                        schema, ResultPrinter::toCells, maxColumnWidth, false, false);
        style.print(rows.stream().map(ResultPrinter::toRowData).iterator(), new PrintWriter(text));
        return text.toString();
    }

    private static RowData toRowData(List<String> cells) {
        return GenericRowData.of(cells.stream().map(StringData::fromString).toArray());
    }

    private static String[] toCells(RowData row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(column -> row.getString(column).toString())
                .toArray(String[]::new);
    }
}
