// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.check.IgnoredFindings;
import io.scopedttl.report.check.UnknownTableCheck;
import io.scopedttl.script.SetCommand;
import io.scopedttl.script.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * Tracks the {@code scoped-ttl.table-ttl.NAME} settings of a session that have named no relation.
 */
final class TableTtlTracker {
    private final Map<TableTtlSetting, SourcePosition> unmatchedSettings = new LinkedHashMap<>();

    /** Tracks those of the session's initial {@code options} that are such settings. */
    void addInitialOptions(Configuration options, SourcePosition scriptPosition) {
        if (!new IgnoredFindings(options).getChecks().contains(new UnknownTableCheck())) {
            new TreeMap<>(options.toMap())
                    .forEach((key, value) -> {
                        if (key.startsWith(TableTtlSetting.KEY_PREFIX)) {
                            unmatchedSettings.put(new TableTtlSetting(key, value), scriptPosition);
                        }
                    });
        }
    }

    /** Tracks the setting that {@code statement} sets, if it sets one. */
    void addStatement(Statement statement, Configuration options) {
        SetCommand.parse(statement)
                .flatMap(TableTtlTracker::findSetting)
                .filter(setting -> options.containsKey(setting.getKey()))
                .ifPresent(setting -> unmatchedSettings.put(setting, statement.getStartPosition()));
    }

    static Optional<TableTtlSetting> findSetting(SetCommand command) {
        String key = command.getKey();
        String value = command.getValue();
        return key == null || value == null || !key.startsWith(TableTtlSetting.KEY_PREFIX)
                ? Optional.empty()
                : Optional.of(new TableTtlSetting(key, value));
    }

    /** Stops tracking the settings whose names currently resolve to a table or view. */
    void removeMatchedSettings(CatalogManager catalogs) {
        unmatchedSettings
                .keySet()
                .removeIf(setting ->
                        setting.resolvePath(
                                        catalogs.getCurrentCatalog(), catalogs.getCurrentDatabase())
                                .map(path ->
                                        ObjectIdentifier.of(path.get(0), path.get(1), path.get(2)))
                                .filter(identifier -> hasRelation(catalogs, identifier))
                                .isPresent());
    }

    private static boolean hasRelation(CatalogManager catalogs, ObjectIdentifier identifier) {
        try {
            return catalogs.getTable(identifier).isPresent();
        } catch (ValidationException invalidSchema) {
            // The relation exists. Its error is reported for the statements that read it.
            return true;
        }
    }

    List<Finding> createFindings() {
        UnknownTableCheck check = new UnknownTableCheck();
        return unmatchedSettings.entrySet().stream()
                .map(entry -> check.createFinding(entry.getValue(), entry.getKey()))
                .collect(toList());
    }
}
