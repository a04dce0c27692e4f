// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.TableTtlSettings;
import java.util.List;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.calcite.FlinkContext;
import org.apache.flink.table.planner.plan.FlinkCalciteCatalogReader;
import org.apache.flink.table.planner.plan.schema.ExpandingPreparingTable;
import org.jspecify.annotations.Nullable;

/**
 * Adds a {@link ScopeMarker} above each expansion of a view that has a {@code
 * scoped-ttl.table-ttl.NAME} setting. SQL and the Table API both expand views through the catalog
 * reader. A table needs no marker, because its scan keeps its name.
 */
public final class MarkingCatalogReader extends FlinkCalciteCatalogReader {
    private final FlinkContext context;

    /** Creates a reader like {@code original} that resolves names in {@code schemaPaths}. */
    public MarkingCatalogReader(
            CalciteCatalogReader original, List<List<String>> schemaPaths, FlinkContext context) {
        super(
                original.getRootSchema(),
                schemaPaths,
                original.getTypeFactory(),
                original.getConfig());
        this.context = context;
    }

    @Override
    public Prepare.@Nullable PreparingTable getTable(List<String> names) {
        Prepare.PreparingTable table = super.getTable(names);
        if (context.isBatchMode() || !(table instanceof ExpandingPreparingTable)) {
            return table;
        }
        ExpandingPreparingTable view = (ExpandingPreparingTable) table;
        Scope setting = new TableTtlSettings(context).findScope(view.getNames());
        return setting == null ? view : new MarkedView(view, setting);
    }

    private static final class MarkedView extends ExpandingPreparingTable {
        private final ExpandingPreparingTable view;
        private final Scope setting;

        MarkedView(ExpandingPreparingTable view, Scope setting) {
            super(view.getRelOptSchema(), view.getRowType(), view.getNames(), view.getStatistic());
            this.view = view;
            this.setting = setting;
        }

        @Override
        protected RelNode convertToRel(ToRelContext toRelContext) {
            return ScopeMarker.markView(view.toRel(toRelContext), setting);
        }
    }
}
