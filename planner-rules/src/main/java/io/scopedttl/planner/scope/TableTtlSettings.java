// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.planner.flink.Tables;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.planner.calcite.FlinkContext;
import org.jspecify.annotations.Nullable;

/** The {@code scoped-ttl.table-ttl.NAME} settings of a session, by the relation that they name. */
public final class TableTtlSettings {
    private final Map<List<String>, TableTtlSetting> settingsByPath = new HashMap<>();

    /**
     * Reads the settings, and resolves their names in the current catalog and database. Of several
     * settings for one relation, the one whose name has the most parts applies.
     */
    public TableTtlSettings(FlinkContext context) {
        CatalogManager catalogs = context.getCatalogManager();
        context.getTableConfig().toMap().entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(TableTtlSetting.KEY_PREFIX))
                .map(entry -> new TableTtlSetting(entry.getKey(), entry.getValue()))
                .sorted(
                        Comparator.comparingInt(
                                        (TableTtlSetting setting) -> setting.parseName().size())
                                .thenComparing(TableTtlSetting::getKey))
                .forEachOrdered(setting ->
                        setting.resolvePath(
                                        catalogs.getCurrentCatalog(), catalogs.getCurrentDatabase())
                                .ifPresent(path -> settingsByPath.put(path, setting)));
    }

    public boolean isEmpty() {
        return settingsByPath.isEmpty();
    }

    /** Returns the scope of the setting for the relation at {@code path}, or null. */
    public @Nullable Scope findScope(List<String> path) {
        TableTtlSetting setting = settingsByPath.get(path);
        return setting == null ? null : Scope.createForSetting(setting);
    }

    /**
     * Returns the scope of the setting for the table that {@code rel} scans or looks up, or null.
     */
    public @Nullable Scope findTableScope(RelNode rel) {
        return findScope(Tables.getInputTablePath(rel));
    }

    /** Returns true if {@code rel} or a descendant reads a table that has a setting. */
    public boolean isAnyTableRead(RelNode rel) {
        return !isEmpty()
                && (findTableScope(rel) != null
                        || RelChildren.getChildren(rel).stream().anyMatch(this::isAnyTableRead));
    }
}
