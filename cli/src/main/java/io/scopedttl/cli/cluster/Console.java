// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import io.scopedttl.cli.metrics.MetricsTable;
import io.scopedttl.cli.metrics.OperatorMetrics;
import io.scopedttl.script.ResultPrinter;
import io.scopedttl.script.SecretRedactor;
import java.io.PrintWriter;
import java.util.List;

/** Prints results to standard output, and progress and errors to standard error. */
public final class Console {
    public final ResultPrinter resultPrinter;
    private final PrintWriter err;

    public Console(PrintWriter out, PrintWriter err, SecretRedactor secrets) {
        this.resultPrinter = new ResultPrinter(out, secrets);
        this.err = err;
    }

    public void printProgress(String message) {
        err.println(message);
    }

    /**
     * Prints {@code message} after the current result table is complete, because a query's job
     * finishes before its last rows are printed.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Printing does not throw.
    void printProgressAfterTable(String message) {
        resultPrinter.getTableCompletion().thenRun(() -> printProgress(message));
    }

    public void printError(String report) {
        err.println(report);
    }

    public void printMetrics(List<OperatorMetrics> operators) {
        MetricsTable.printTable(operators, err);
    }
}
