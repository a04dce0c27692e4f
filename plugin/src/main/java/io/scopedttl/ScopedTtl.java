// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.script.flink.TableApiAccessor;
import io.scopedttl.spi.ScopedPlanner;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.StatementSetImpl;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableImpl;

/**
 * Sets and inspects state retention from the Table API, as the {@code STATE_TTL} hint does in SQL.
 *
 * <p>The scoped-ttl jar must be on the class path when the {@code TableEnvironment} is created.
 * Otherwise, and on an unsupported Flink version, these methods fail.
 */
public final class ScopedTtl {
    private ScopedTtl() {}

    /**
     * Returns {@code table} with a processing-time retention of {@code ttl} and no options. See
     * {@link #withRetention(Table, Duration, Retention.Option...)}.
     */
    public static Table withRetention(Table table, Duration ttl) {
        return withRetention(table, ttl, new Retention.Option[0]);
    }

    /**
     * Returns a table with the same rows, whose operators keep idle state for {@code ttl}, as under
     * a {@code STATE_TTL} hint. The retention covers all operators that compute the table, except
     * those that already have a retention from an inner call or hint. The given table is not
     * changed.
     *
     * @param table the table whose state the retention applies to
     * @param ttl at least a millisecond, or zero for state that never expires
     * @param options how idle time is measured; the default is processing time
     * @throws ValidationException if {@code ttl} is negative, under a millisecond but not zero, or
     *     too long for Flink's clock
     */
    public static Table withRetention(Table table, Duration ttl, Retention.Option... options) {
        Retention retention;
        try {
            retention = Retention.of(ttl).withOptions(List.of(options));
        } catch (IllegalArgumentException e) {
            throw new ValidationException(ttl + " is not a retention: " + e.getMessage(), e);
        }
        return getEnvironment(table)
                .createTable(getPlanner(table).withRetention(table.getQueryOperation(), retention));
    }

    /**
     * Returns whether the table only ever inserts rows, and never updates or retracts one. The
     * query is planned, but no job is started.
     */
    public static boolean isAppendOnly(Table table) {
        return getPlanner(table).isAppendOnly(table.getQueryOperation());
    }

    /**
     * Plans the table's query and reports the retention of each operator, with any findings. No job
     * is started.
     */
    public static Report report(Table table) {
        return getPlanner(table)
                .createReport(
                        List.of(table.getQueryOperation()),
                        ScopedPlanner.NO_FILE_POSITION_MAPPER,
                        UnaryOperator.identity());
    }

    /**
     * Plans the inserts as one job and reports the retention of each operator, with any findings.
     * No job is started.
     */
    public static Report report(StatementSet inserts) {
        StatementSetImpl<?> statementSet = (StatementSetImpl<?>) inserts;
        return ScopedPlanner.of(TableApiAccessor.getTableEnvironment(statementSet))
                .createReport(
                        List.copyOf(statementSet.getOperations()),
                        ScopedPlanner.NO_FILE_POSITION_MAPPER,
                        UnaryOperator.identity());
    }

    private static TableEnvironmentImpl getEnvironment(Table table) {
        return (TableEnvironmentImpl) ((TableImpl) table).getTableEnvironment();
    }

    private static ScopedPlanner getPlanner(Table table) {
        return ScopedPlanner.of(getEnvironment(table));
    }
}
