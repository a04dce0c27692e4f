// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.parser.HintedSql;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.TableTtlSettings;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.calcite.FlinkPlannerImpl;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.parse.CalciteParser;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts SQL to relational trees with scope markers. Delegates queries without hints to Flink.
 */
public final class HintedSqlPlanner extends FlinkPlannerImpl {
    private final Function<Boolean, CalciteCatalogReader> catalogReaderFactory;
    private final BooleanSupplier blockTracing;
    private final @Nullable String viewName;
    private final DeclaredHints declaredHints = new DeclaredHints();

    public HintedSqlPlanner(
            FrameworkConfig config,
            Function<Boolean, CalciteCatalogReader> catalogReaderFactory,
            RelOptCluster cluster,
            BooleanSupplier blockTracing,
            @Nullable String viewName) {
        super(config, catalogReaderFactory, (FlinkTypeFactory) cluster.getTypeFactory(), cluster);
        this.catalogReaderFactory = catalogReaderFactory;
        this.blockTracing = blockTracing;
        this.viewName = viewName;
    }

    @Override
    public CalciteParser parser() {
        return new HintedParser(config().getParserConfig(), getSessionConfig());
    }

    @Override
    public SqlNode validate(SqlNode statement) {
        declaredHints.recordStatement(statement);
        return super.validate(statement);
    }

    @Override
    public RelRoot rel(SqlNode query) {
        QueryHints hints = new QueryHints(query, viewName);
        SqlScopeHint sinkHint = declaredHints.findSinkHint(query, hints);
        try {
            return hints.runWithoutHints(() -> convertQuery(query, hints, sinkHint));
        } catch (AssertionError error) {
            // Calcite rejects the hints that it validates itself with an AssertionError.
            if (hints.hasScopes() || sinkHint != null) {
                throw new ValidationException(
                        "SQL validation failed. " + error.getMessage(), error);
            }
            throw error;
        }
    }

    private RelRoot convertQuery(SqlNode query, QueryHints hints, @Nullable SqlScopeHint sinkHint) {
        if (ShortcutUtils.unwrapContext(cluster()).isBatchMode()) {
            return super.rel(query);
        }
        RelRoot root =
                hints.hasScopes() || isBlockTracingEnabled()
                        ? new MarkingConverter(this, hints, isBlockTracingEnabled())
                                .convertQuery(query, false, true)
                        : super.rel(query);
        declaredHints.requireHintsApplied(query, hints);
        Scope scope = sinkHint == null ? null : sinkHint.getScope();
        QueryBlock target =
                declaredHints
                        .findInsert(query)
                        .filter(insert -> isBlockTracingEnabled())
                        .map(insert -> createTargetBlock(insert, scope))
                        .orElse(null);
        return scope == null && target == null
                ? root
                : root.withRel(ScopeMarker.markSink(root.rel, scope, target));
    }

    private static QueryBlock createTargetBlock(SqlInsert insert, @Nullable Scope scope) {
        return new QueryBlock(
                SyntaxTree.getStartPosition(insert.getTargetTable()),
                scope,
                null,
                Map.of(),
                Map.of());
    }

    private boolean isBlockTracingEnabled() {
        return blockTracing.getAsBoolean();
    }

    private ReadableConfig getSessionConfig() {
        return ShortcutUtils.unwrapContext(cluster()).getTableConfig();
    }

    @Override
    public RelOptTable.ToRelContext createToRelContext() {
        return new ViewExpander(super.createToRelContext());
    }

    /** Converts the stored text of a view, which may contain hints. */
    private final class ViewExpander implements RelOptTable.ToRelContext {
        private final RelOptTable.ToRelContext delegate;

        ViewExpander(RelOptTable.ToRelContext delegate) {
            this.delegate = delegate;
        }

        @Override
        public RelRoot expandView(
                RelDataType rowType,
                String sql,
                List<String> schemaPath,
                @Nullable List<String> viewPath) {
            // Flink's own expansion would not mark the views that this one reads.
            if (!isBlockTracingEnabled()
                    && HintedSql.parse(sql).getHints().isEmpty()
                    && new TableTtlSettings(ShortcutUtils.unwrapContext(cluster())).isEmpty()) {
                return delegate.expandView(rowType, sql, schemaPath, viewPath);
            }
            HintedSqlPlanner planner =
                    new HintedSqlPlanner(
                            config(),
                            lenient -> createCatalogReader(schemaPath, lenient),
                            cluster(),
                            blockTracing,
                            QualifiedNames.formatShortName(
                                    viewPath == null ? schemaPath : viewPath));
            return planner.rel(planner.validate(planner.parser().parse(sql)));
        }

        /**
         * Returns a reader that resolves names relative to {@code database}, the view's database,
         * instead of the session's.
         */
        private CalciteCatalogReader createCatalogReader(List<String> database, boolean lenient) {
            return new MarkingCatalogReader(
                    catalogReaderFactory.apply(lenient),
                    List.of(database, database.subList(0, 1)),
                    ShortcutUtils.unwrapContext(cluster()));
        }

        @Override
        public RelOptCluster getCluster() {
            return delegate.getCluster();
        }

        @Override
        public List<RelHint> getTableHints() {
            return delegate.getTableHints();
        }
    }
}
