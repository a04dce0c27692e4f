// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.runtime.Retention;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.flink.sql.parser.dml.RichSqlInsert;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.delegation.PlannerBase;

/** Inserts a hint into the text of an INSERT or a SELECT. */
final class HintInserter {
    private HintInserter() {}

    /**
     * Returns {@code sql} with a hint for {@code retention} after the outermost SELECT, or after
     * the target table if the query is not a SELECT.
     */
    static String insertHint(TableEnvironment env, String sql, Retention retention) {
        PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) env).getPlanner();
        SqlNode statement = planner.createFlinkPlanner().parser().parseSqlList(sql).get(0);
        int insertionIndex;
        if (getQueryBody(statement) instanceof SqlSelect select) {
            SqlParserPos pos = select.getParserPosition();
            insertionIndex =
                    SqlParserUtil.lineColToIndex(sql, pos.getLineNum(), pos.getColumnNum())
                            + "SELECT".length();
        } else {
            SqlParserPos pos = ((RichSqlInsert) statement).getTargetTableID().getParserPosition();
            insertionIndex =
                    SqlParserUtil.lineColToIndex(sql, pos.getEndLineNum(), pos.getEndColumnNum())
                            + 1;
        }
        return "%s /*+ STATE_TTL(%s) */ %s"
                .formatted(
                        sql.substring(0, insertionIndex),
                        HintFormatter.formatArguments(retention),
                        sql.substring(insertionIndex));
    }

    private static SqlNode getQueryBody(SqlNode query) {
        if (query instanceof SqlInsert insert) {
            return getQueryBody(insert.getSource());
        }
        if (query instanceof SqlOrderBy order) {
            return getQueryBody(order.query);
        }
        return query instanceof SqlWith with ? getQueryBody(with.body) : query;
    }
}
