// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.planner.scope.IdleSort;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.planner.calcite.FlinkPlannerImpl;
import org.apache.flink.table.planner.catalog.CatalogSchemaTable;
import org.jspecify.annotations.Nullable;

/** Converts a query as Flink does, and adds a {@link ScopeMarker} above each hinted relation. */
final class MarkingConverter extends SqlToRelConverter {
    private final QueryHints hints;
    private final boolean marksAllBlocks;

    /** True if the block being converted has a hint, so that nested blocks need a marker. */
    private boolean inHintedBlock;

    MarkingConverter(FlinkPlannerImpl planner, QueryHints hints, boolean marksAllBlocks) {
        super(
                planner.createToRelContext(),
                planner.getOrCreateSqlValidator(),
                planner.getOrCreateSqlValidator()
                        .getCatalogReader()
                        .unwrap(CalciteCatalogReader.class),
                planner.cluster(),
                planner.convertletTable(),
                createConfig(planner, hints));
        this.hints = hints;
        this.marksAllBlocks = marksAllBlocks;
        if (hints.hasFlinkQueryHints()) {
            containsQueryHints();
        }
    }

    /**
     * Returns the converter configuration. Disables projection merging if the query has Flink's own
     * hints, which require separate query blocks.
     */
    private static Config createConfig(FlinkPlannerImpl planner, QueryHints hints) {
        Config config = planner.sqlToRelConverterConfig();
        return hints.hasFlinkQueryHints()
                ? config.addRelBuilderConfigTransform(builder -> builder.withBloat(-1))
                : config;
    }

    @Override
    public RelNode convertSelect(SqlSelect select, boolean top) {
        if (hints.isTableArgument(select)) {
            return super.convertSelect(select, top);
        }
        RelNode rel = convertBlock(select, () -> super.convertSelect(select, top));
        return isOrdered(select) && rel instanceof ScopeMarker ? new IdleSort(rel) : rel;
    }

    @Override
    protected RelNode convertSetOp(SqlCall call) {
        // A set operation without its own hint belongs to the enclosing block.
        return hints.resolveScope(call) == null
                ? super.convertSetOp(call)
                : convertBlock(call, () -> super.convertSetOp(call));
    }

    private RelNode convertBlock(SqlNode block, Supplier<RelNode> conversion) {
        Scope scope = hints.resolveScope(block);
        boolean isOuterHinted = inHintedBlock;
        inHintedBlock = scope != null;
        RelNode rel = conversion.get();
        inHintedBlock = isOuterHinted;
        QueryBlock queryBlock = hints.createBlock(block);
        boolean marked =
                scope != null
                        || isOuterHinted
                        || marksAllBlocks
                        || !queryBlock.getKeyedHints().isEmpty();
        // Validation synthesizes a SELECT, with line number 0, for the ORDER BY of a set operation.
        return marked
                ? ScopeMarker.markBlock(
                        rel, scope, queryBlock.getPosition().getLine() == 0 ? null : queryBlock)
                : rel;
    }

    @Override
    protected void convertFrom(
            Blackboard bb, @Nullable SqlNode from, @Nullable List<String> fieldNames) {
        super.convertFrom(bb, from, fieldNames);
        RelNode rel = Objects.requireNonNull(bb.root);
        RelNode marked = rel;
        if (from instanceof SqlSnapshot && isTimeTravel((SqlSnapshot) from)) {
            // Flink converts the table name in a time travel query without calling convertFrom for
            // it.
            RelNode input =
                    markRelation(
                            SqlUtil.stripAs(((SqlSnapshot) from).getTableRef()), rel.getInput(0));
            marked = input == rel.getInput(0) ? rel : rel.copy(rel.getTraitSet(), List.of(input));
        } else if (from != null) {
            marked = markRelation(from, rel);
        }
        if (marked != rel) {
            bb.setRoot(marked, true);
        }
    }

    private static boolean isTimeTravel(SqlSnapshot snapshot) {
        SqlNode table = snapshot.getTableRef();
        return snapshot.getPeriod() instanceof SqlLiteral
                && (table instanceof SqlTableRef || SqlUtil.stripAs(table) != table);
    }

    private RelNode markRelation(SqlNode from, RelNode rel) {
        if (!(from instanceof SqlIdentifier || from instanceof SqlTableRef)) {
            return rel;
        }
        Scope scope = hints.resolveScope(from);
        SqlNode name = from instanceof SqlTableRef ? ((SqlCall) from).operand(0) : from;
        RelNode inner =
                (scope != null || inHintedBlock) && hasOwnBlocks(name)
                        ? ScopeMarker.markNestedBlock(rel)
                        : rel;
        if (scope != null) {
            return ScopeMarker.markRelation(inner, scope, hints.createBlock(from));
        }
        return marksAllBlocks ? ScopeMarker.markLabel(inner, hints.createBlock(from)) : inner;
    }

    /** Returns true if {@code name} refers to a view or a CTE, and false for a table. */
    private boolean hasOwnBlocks(SqlNode name) {
        SqlValidatorNamespace namespace =
                Objects.requireNonNull(Objects.requireNonNull(validator).getNamespace(name));
        SqlValidatorTable table = namespace.resolve().getTable();
        CatalogSchemaTable entry = table == null ? null : table.unwrap(CatalogSchemaTable.class);
        return entry == null
                || entry.getContextResolvedTable().getResolvedTable() instanceof CatalogView;
    }

    @Override
    protected RelRoot convertQueryRecursive(
            SqlNode query, boolean top, @Nullable RelDataType targetRowType) {
        RelRoot root = super.convertQueryRecursive(query, top, targetRowType);
        return hints.isExistsSubquery(query)
                ? RelRoot.of(removeSelectList(root.rel), root.kind)
                : root;
    }

    /**
     * Removes the projections and sorts that EXISTS does not need. Calcite does the same, but would
     * stop at the first marker.
     */
    private static RelNode removeSelectList(RelNode rel) {
        if (rel instanceof ScopeMarker) {
            return rel.copy(rel.getTraitSet(), List.of(removeSelectList(rel.getInput(0))));
        }
        boolean isUnused =
                rel instanceof Project || rel instanceof IdleSort || RelOptUtil.isPureOrder(rel);

        return isUnused ? removeSelectList(rel.getInput(0)) : rel;
    }
}
