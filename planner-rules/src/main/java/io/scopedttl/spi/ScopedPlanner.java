// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.spi;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;

/**
 * The planner operations that the Java API requires, declared with types that are visible to both
 * class loaders.
 */
public interface ScopedPlanner {

    /**
     * Maps the positions of a statement that has no source file. A position in a view retains only
     * the view name, because line numbers of its stored text would be misleading.
     */
    UnaryOperator<SourcePosition> NO_FILE_POSITION_MAPPER =
            position ->
                    position.getView() == null
                            ? position
                            : SourcePosition.UNKNOWN.withView(position.getView());

    /** Returns the planner that the plug-in created for {@code tableEnvironment}. */
    static ScopedPlanner of(TableEnvironment tableEnvironment) {
        SupportedFlinkVersions.requireSupportedVersion("ScopedTtl");
        Planner planner = ((TableEnvironmentImpl) tableEnvironment).getPlanner();
        if (planner instanceof ScopedPlanner) {
            return (ScopedPlanner) planner;
        }
        throw new ValidationException(
                "This table's environment was created without scoped-ttl. Put the jar on the class"
                        + " path of the thread that creates the TableEnvironment.");
    }

    /**
     * Sets whether statements parsed from now on trace every query block, with or without a hint,
     * so that a report has the source position of each. The default is false.
     */
    void setBlockTracingEnabled(boolean isEnabled);

    QueryOperation withRetention(QueryOperation query, Retention retention);

    boolean isAppendOnly(QueryOperation query);

    /**
     * Clears Calcite's cached types of user classes at the end of a session, so that another
     * session can load the same jars.
     */
    void evictUserTypes();

    /**
     * Plans {@code operations} as one job and returns its report, without executing it.
     *
     * @param positionMapper maps a position in the statement, or in the stored text of a view, to a
     *     position in the user's files. An unknown position denotes the entire statement.
     * @param redactor redacts key expressions, which can contain a password literal
     */
    Report createReport(
            List<Operation> operations,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor);
}
