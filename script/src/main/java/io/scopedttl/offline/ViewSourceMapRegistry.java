// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.script.Statement;
import io.scopedttl.spi.ScopedPlanner;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.AlterViewAsOperation;
import org.apache.flink.table.operations.ddl.AlterViewRenameOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropViewOperation;
import org.jspecify.annotations.Nullable;

/** The source map of each view that a script has defined, keyed by the view's current name. */
final class ViewSourceMapRegistry {
    private final Map<String, ViewSourceMap> permanentViews = new HashMap<>();
    private final Map<String, ViewSourceMap> temporaryViews = new HashMap<>();

    /**
     * Returns {@code operation} with its view stored as SQL text. Flink 2.0 would store a new view
     * as a converted tree, whose positions do not identify the view (FLINK-37222).
     */
    static Operation withViewAsText(Operation operation, CatalogManager catalogManager) {
        if (operation instanceof CreateViewOperation) {
            CreateViewOperation create = (CreateViewOperation) operation;
            return new CreateViewOperation(
                    create.getViewIdentifier(),
                    resolveView(create.getCatalogView(), catalogManager),
                    create.isIgnoreIfExists(),
                    create.isTemporary());
        } else if (operation instanceof AlterViewAsOperation) {
            AlterViewAsOperation alter = (AlterViewAsOperation) operation;
            return new AlterViewAsOperation(
                    alter.getViewIdentifier(), resolveView(alter.getNewView(), catalogManager));
        }
        return operation;
    }

    private static CatalogView resolveView(CatalogView view, CatalogManager catalogManager) {
        return view instanceof ResolvedCatalogView
                ? view
                : new ResolvedCatalogView(
                        view, catalogManager.resolveCatalogView(view).getResolvedSchema());
    }

    /** Updates the registry after {@code operation} has been executed. */
    void recordOperation(Operation operation, Statement statement, CatalogManager catalogManager) {
        if (operation instanceof CreateViewOperation) {
            CreateViewOperation create = (CreateViewOperation) operation;
            registerView(
                    create.getViewIdentifier(), create.getCatalogView(), statement, catalogManager);
        } else if (operation instanceof AlterViewAsOperation) {
            AlterViewAsOperation alter = (AlterViewAsOperation) operation;
            registerView(alter.getViewIdentifier(), alter.getNewView(), statement, catalogManager);
        } else if (operation instanceof AlterViewRenameOperation) {
            AlterViewRenameOperation rename = (AlterViewRenameOperation) operation;
            Optional.ofNullable(permanentViews.remove(getViewKey(rename.getViewIdentifier())))
                    .ifPresent(sourceMap ->
                            permanentViews.put(
                                    getViewKey(rename.getNewViewIdentifier()), sourceMap));
        } else if (operation instanceof DropViewOperation) {
            DropViewOperation drop = (DropViewOperation) operation;
            (drop.isTemporary() ? temporaryViews : permanentViews)
                    .remove(getViewKey(drop.getViewIdentifier()));
        }
    }

    /**
     * Registers {@code view} only if the catalog holds this definition. After CREATE VIEW IF NOT
     * EXISTS it may still hold the earlier one.
     */
    private void registerView(
            ObjectIdentifier name,
            CatalogView view,
            Statement statement,
            CatalogManager catalogManager) {
        ContextResolvedTable resolvedTable = catalogManager.getTableOrError(name);
        CatalogBaseTable stored = resolvedTable.getTable();
        if (stored instanceof CatalogView
                && ((CatalogView) stored).getExpandedQuery().equals(view.getExpandedQuery())) {
            (resolvedTable.isTemporary() ? temporaryViews : permanentViews)
                    .put(getViewKey(name), new ViewSourceMap(statement, view.getExpandedQuery()));
        }
    }

    private static String getViewKey(ObjectIdentifier name) {
        return QualifiedNames.formatShortName(name.toList());
    }

    @Nullable ViewSourceMap findSourceMap(String name) {
        return temporaryViews.getOrDefault(name, permanentViews.get(name));
    }

    /**
     * Maps {@code position}, which is in {@code statement} or in a view that it reads, to a file.
     */
    SourcePosition toFilePosition(SourcePosition position, Statement statement) {
        if (position.getView() == null) {
            return position.getLine() == 0
                    ? statement.getStartPosition()
                    : statement.getText().toFilePosition(position);
        }
        ViewSourceMap text = findSourceMap(position.getView());
        return text == null
                ? ScopedPlanner.NO_FILE_POSITION_MAPPER.apply(position)
                : text.toFilePosition(position);
    }
}
