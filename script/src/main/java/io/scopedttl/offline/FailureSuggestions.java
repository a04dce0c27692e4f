// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.util.ExceptionUtils;

/** Suggests a remedy for the failures that occur only because a script is planned offline. */
final class FailureSuggestions {
    private FailureSuggestions() {}

    /**
     * Returns the suffix for the message of {@code failure}, or an empty string.
     *
     * @param hasDdlFailure whether an earlier CREATE has failed, which explains an unknown table
     */
    static String getSuggestion(
            Throwable failure, boolean isNonDefaultDialect, boolean hasDdlFailure) {
        if (ExceptionUtils.findThrowable(failure, ClassNotFoundException.class).isPresent()) {
            return " (give its jar with --jar)";
        }
        if (isNonDefaultDialect
                && ExceptionUtils.findThrowable(failure, SqlParserException.class).isPresent()) {
            return " (only Flink's own dialect can be planned offline)";
        }
        boolean isUnknownTable =
                ExceptionUtils.findThrowableWithMessage(failure, "Object '").isPresent()
                        || ExceptionUtils.findThrowableWithMessage(failure, "Cannot find table")
                                .isPresent();
        return isUnknownTable && !hasDdlFailure
                ? " (no catalog is opened; declare its tables in a file for --init)"
                : "";
    }
}
