// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.ClassUtils;

/**
 * Finds the queries in Flink-specific statements, whose operand lists are unreliable: that of
 * REPLACE TABLE throws. It matches simple class names, because the packages differ between Flink
 * versions.
 */
public final class FlinkStatements {
    private static final String PARSER_PACKAGE = "org.apache.flink.sql.parser.";

    /** Maps the simple name of a statement's class or superclass to the getter of its query. */
    private static final Map<String, String> QUERY_GETTERS =
            Map.of(
                    "SqlAlterMaterializedTableAsQuery",
                    "getAsQuery",
                    "SqlAlterViewAs",
                    "getNewQuery",
                    "SqlCreateMaterializedTable",
                    "getAsQuery",
                    "SqlCreateModelAs",
                    "getAsQuery",
                    "SqlCreateTableAs",
                    "getAsQuery",
                    "SqlCreateView",
                    "getQuery",
                    "SqlReplaceTableAs",
                    "getAsQuery");

    private static final Set<String> CLASSES_WITH_VALID_OPERANDS =
            Set.of(
                    "RichSqlInsert",
                    "SqlCompileAndExecutePlan",
                    "SqlCompilePlan",
                    "SqlExecute",
                    "SqlRichExplain",
                    "SqlStatementSet");

    private FlinkStatements() {}

    public static boolean isFlinkStatement(SqlNode node) {
        return node instanceof SqlCall && node.getClass().getName().startsWith(PARSER_PACKAGE);
    }

    public static boolean isCreateOrReplaceTableAs(SqlNode node) {
        return isFlinkStatement(node)
                && Set.of("SqlCreateTableAs", "SqlReplaceTableAs")
                        .contains(node.getClass().getSimpleName());
    }

    /** Returns the operands of {@code statement} that are or can contain a query. */
    public static List<SqlNode> getQueryOperands(SqlCall statement) {
        if (CLASSES_WITH_VALID_OPERANDS.contains(statement.getClass().getSimpleName())) {
            return statement.getOperandList();
        }
        for (Class<?> type : ClassUtils.hierarchy(statement.getClass())) {
            String getter = QUERY_GETTERS.get(type.getSimpleName());
            if (getter != null) {
                return List.of(ReflectionAccess.<SqlNode>invokeMethod(statement, getter));
            }
        }
        return List.of();
    }
}
