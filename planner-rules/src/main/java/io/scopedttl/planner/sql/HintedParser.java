// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.parser.HintedSql;
import io.scopedttl.planner.report.FindingLog;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.parse.CalciteParser;

/**
 * Extracts the hints from the SQL text, delegates to Flink's parser, and binds the hints to the
 * result.
 */
public final class HintedParser extends CalciteParser {
    private final ReadableConfig sessionConfig;

    public HintedParser(SqlParser.Config config, ReadableConfig sessionConfig) {
        super(config);
        this.sessionConfig = sessionConfig;
    }

    @Override
    public SqlNode parse(String sql) {
        HintedSql hintedSql = extractHints(sql);
        SqlNodeList statement = SyntaxTree.wrapInList(super.parse(hintedSql.getPlainSql()));
        HintBinder.bindHints(hintedSql, statement);
        return statement.get(0);
    }

    @Override
    public SqlNodeList parseSqlList(String sql) {
        HintedSql hintedSql = extractHints(sql);
        SqlNodeList statements = super.parseSqlList(hintedSql.getPlainSql());
        HintBinder.bindHints(hintedSql, statements);
        return statements;
    }

    private HintedSql extractHints(String sql) {
        HintedSql hintedSql = HintedSql.parse(sql);
        if (!hintedSql.getHints().isEmpty()) {
            FindingLog.logHintLikeComments(sql, sessionConfig);
        }
        return hintedSql;
    }
}
