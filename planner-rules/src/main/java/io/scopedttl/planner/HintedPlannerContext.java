// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.sql.HintedParser;
import io.scopedttl.planner.sql.HintedSqlPlanner;
import io.scopedttl.planner.sql.MarkingCatalogReader;
import java.util.List;
import org.apache.calcite.jdbc.CalciteSchemaBuilder;
import org.apache.calcite.util.Util;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.planner.calcite.FlinkPlannerImpl;
import org.apache.flink.table.planner.catalog.CatalogManagerCalciteSchema;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.delegation.PlannerContext;
import org.apache.flink.table.planner.parse.CalciteParser;
import org.apache.flink.table.planner.plan.FlinkCalciteCatalogReader;

/** Supplies Flink with hint-aware parsers and converters, including those for views. */
final class HintedPlannerContext extends PlannerContext {
    private boolean isBlockTracingEnabled;

    HintedPlannerContext(PlannerBase planner, PlannerFactory.Context context, boolean batch) {
        super(
                batch,
                context.getTableConfig(),
                context.getModuleManager(),
                context.getFunctionCatalog(),
                context.getCatalogManager(),
                CalciteSchemaBuilder.asRootSchema(
                        new CatalogManagerCalciteSchema(context.getCatalogManager(), !batch)),
                List.of(planner.getTraitDefs()),
                context.getClassLoader());
    }

    @Override
    public FlinkPlannerImpl createFlinkPlanner() {
        return new HintedSqlPlanner(
                createFrameworkConfig(),
                this::createCatalogReader,
                getCluster(),
                () -> isBlockTracingEnabled,
                null);
    }

    @Override
    public FlinkCalciteCatalogReader createCatalogReader(boolean lenientCaseSensitivity) {
        FlinkCalciteCatalogReader reader = super.createCatalogReader(lenientCaseSensitivity);
        // The constructor appends the empty path again.
        return new MarkingCatalogReader(
                reader, Util.skipLast(reader.getSchemaPaths()), getFlinkContext());
    }

    @Override
    public CalciteParser createCalciteParser() {
        return new HintedParser(
                createFrameworkConfig().getParserConfig(), getFlinkContext().getTableConfig());
    }

    void setBlockTracingEnabled(boolean isEnabled) {
        isBlockTracingEnabled = isEnabled;
    }
}
