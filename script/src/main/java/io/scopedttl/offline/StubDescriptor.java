// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;

import io.scopedttl.connector.ChangelogType;
import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.connector.ConnectorTrait;
import io.scopedttl.connector.TableDefinition;
import io.scopedttl.release.FlinkCapability;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.Column.MetadataColumn;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Translates a {@link ConnectorProfile} and a table's DDL into what a stub declares to Flink's
 * planner.
 */
final class StubDescriptor {
    private final String name;
    private final ResolvedCatalogTable table;
    private final ConnectorProfile profile;
    private final TableDefinition definition;

    StubDescriptor(String name, ResolvedCatalogTable table, boolean isBatch) {
        this.name = name;
        this.table = table;
        profile = ConnectorProfile.forName(name);
        definition =
                new TableDefinition(
                        table.getOptions(),
                        table.getResolvedSchema()
                                .getPrimaryKey()
                                .map(UniqueConstraint::getColumns)
                                .orElse(List.of()),
                        table.getPartitionKeys(),
                        isBatch);
    }

    String getName() {
        return name;
    }

    boolean isChangelogModeKnown() {
        return profile.hasTrait(ConnectorTrait.KNOWN_CHANGELOG);
    }

    boolean isBounded() {
        return profile.isBounded(definition);
    }

    boolean hasAsyncLookup() {
        return profile.hasAsyncLookup(definition);
    }

    ChangelogMode getSourceChangelogMode() {
        return toChangelogMode(profile.getSourceChangelogType(definition), ChangelogMode.all());
    }

    ChangelogMode getSinkChangelogMode(ChangelogMode requested) {
        return toChangelogMode(profile.getSinkChangelogType(definition), requested);
    }

    private static ChangelogMode toChangelogMode(ChangelogType type, ChangelogMode requested) {
        switch (type) {
            case INSERT_ONLY:
                return ChangelogMode.insertOnly();
            case UPSERT:
                return selectKinds(ChangelogMode.all(), UPDATE_BEFORE).build();
            case UPSERT_KEY_ONLY_DELETES:
                return ChangelogMode.upsert();
            case UPSERT_WITHOUT_INSERT:
                return selectKinds(ChangelogMode.all(), UPDATE_BEFORE, INSERT).build();
            case UPSERT_WITHOUT_DELETE:
                return selectKinds(ChangelogMode.all(), UPDATE_BEFORE, DELETE).build();
            case RETRACT:
                return ChangelogMode.all();
            case RETRACT_WITHOUT_DELETE:
                return selectKinds(ChangelogMode.all(), DELETE).build();
            case REQUESTED_KINDS:
                return selectKinds(requested).build();
            case REQUESTED_UPSERT:
                return selectKinds(requested, UPDATE_BEFORE).build();
            case REQUESTED_UPSERT_KEY_ONLY_DELETES:
                ChangelogMode.Builder upsert = selectKinds(requested, UPDATE_BEFORE);
                return FlinkCapability.KEY_ONLY_DELETES.isAvailable()
                        ? upsert.keyOnlyDeletes(true).build()
                        : upsert.build();
            default:
                return requested;
        }
    }

    /** Returns a builder with the row kinds of {@code mode}, except {@code excludedKinds}. */
    private static ChangelogMode.Builder selectKinds(ChangelogMode mode, RowKind... excludedKinds) {
        ChangelogMode.Builder builder = ChangelogMode.newBuilder();
        mode.getContainedKinds().stream()
                .filter(kind -> !List.of(excludedKinds).contains(kind))
                .forEach(builder::addContainedKind);
        return builder;
    }

    /**
     * Returns the interfaces that the connector's source implements, which determine how Flink
     * plans it.
     */
    Class<?>[] getSourceAbilities() {
        List<Class<?>> abilities =
                new ArrayList<>(
                        List.of(
                                ScanTableSource.class,
                                SupportsReadingMetadata.class,
                                SupportsSourceWatermark.class));
        if (profile.hasTrait(ConnectorTrait.WATERMARK_PUSH_DOWN)) {
            abilities.add(SupportsWatermarkPushDown.class);
        }
        if (!profile.hasTrait(ConnectorTrait.NO_PROJECTION_PUSH_DOWN)) {
            abilities.add(SupportsProjectionPushDown.class);
        }
        if (profile.hasTrait(ConnectorTrait.LOOKUP) || !isChangelogModeKnown()) {
            abilities.add(LookupTableSource.class);
        }
        return abilities.toArray(Class<?>[]::new);
    }

    /** Returns the type of each metadata column that the table declares, by metadata key. */
    Map<String, DataType> getMetadataColumns() {
        Map<String, DataType> metadata = new LinkedHashMap<>();
        for (Column column : table.getResolvedSchema().getColumns()) {
            if (column instanceof MetadataColumn) {
                metadata.put(
                        ((MetadataColumn) column).getMetadataKey().orElse(column.getName()),
                        column.getDataType());
            }
        }
        return metadata;
    }

    @Nullable Integer getParallelism(ConfigOption<Integer> option) {
        return Configuration.fromMap(table.getOptions()).get(option);
    }
}
