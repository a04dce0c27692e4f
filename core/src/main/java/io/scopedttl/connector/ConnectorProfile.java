// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import static io.scopedttl.connector.ChangelogType.AS_REQUESTED;
import static io.scopedttl.connector.ChangelogType.INSERT_ONLY;
import static io.scopedttl.connector.ChangelogType.REQUESTED_KINDS;
import static io.scopedttl.connector.ChangelogType.RETRACT;
import static io.scopedttl.connector.ChangelogType.UPSERT;
import static io.scopedttl.connector.ChangelogType.UPSERT_WITHOUT_INSERT;
import static io.scopedttl.connector.ConnectorTrait.ASYNC_LOOKUP;
import static io.scopedttl.connector.ConnectorTrait.BOUNDED_SCAN;
import static io.scopedttl.connector.ConnectorTrait.FILE_SCAN;
import static io.scopedttl.connector.ConnectorTrait.GENERATOR;
import static io.scopedttl.connector.ConnectorTrait.KNOWN_CHANGELOG;
import static io.scopedttl.connector.ConnectorTrait.LOOKUP;
import static io.scopedttl.connector.ConnectorTrait.NO_PROJECTION_PUSH_DOWN;
import static io.scopedttl.connector.ConnectorTrait.PLANNING_IO;
import static io.scopedttl.connector.ConnectorTrait.STATEFUL_SINK;
import static io.scopedttl.connector.ConnectorTrait.WATERMARK_PUSH_DOWN;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The behavior of a connector, looked up by the value of a table's {@code connector} option. */
public final class ConnectorProfile {
    /**
     * One row for each connector, followed by the rows of connector families, whose patterns start
     * or end with {@code *}. A connector has the traits of all rows that match its name, and the
     * rules of the first matching row that sets them. docs/connectors.md names the connector
     * release that each row was read from.
     */
    private static final List<Row> TABLE =
            List.of(
                    new Row("datagen", GENERATOR).withBoundedness(BoundednessRules::hasRowLimit),
                    new Row("doris", KNOWN_CHANGELOG, LOOKUP, BOUNDED_SCAN)
                            .withSource(table -> INSERT_ONLY)
                            .withSink(ChangelogRules::getDorisSinkType),
                    new Row("dynamic-kafka", KNOWN_CHANGELOG),
                    new Row("faker", GENERATOR).withBoundedness(BoundednessRules::hasRowLimit),
                    new Row("filesystem", KNOWN_CHANGELOG, PLANNING_IO, FILE_SCAN, STATEFUL_SINK)
                            .withSink(ChangelogRules::getFormatType)
                            .withBoundedness(table -> !table.hasOption("source.monitor-interval")),
                    new Row(
                                    "fluss",
                                    KNOWN_CHANGELOG,
                                    PLANNING_IO,
                                    WATERMARK_PUSH_DOWN,
                                    LOOKUP,
                                    ASYNC_LOOKUP)
                            .withSource(ChangelogRules::getFlussSourceType)
                            .withSink(ChangelogRules::getFlussSinkType),
                    new Row("hive", PLANNING_IO),
                    new Row("hudi", KNOWN_CHANGELOG, PLANNING_IO, LOOKUP, FILE_SCAN)
                            .withSource(ChangelogRules::getHudiSourceType)
                            .withSink(ChangelogRules::getHudiSinkType)
                            .withBoundedness(table -> !table.isEnabled("read.streaming.enabled"))
                            .withSinkIndex(SinkIndex::findHudiIndex),
                    new Row("iceberg", KNOWN_CHANGELOG, PLANNING_IO, FILE_SCAN)
                            .withSink(table -> REQUESTED_KINDS)
                            .withBoundedness(table -> !table.isEnabled("streaming")),
                    new Row("jdbc", KNOWN_CHANGELOG, LOOKUP).withSink(table -> UPSERT),
                    new Row("kafka", KNOWN_CHANGELOG, STATEFUL_SINK)
                            .withSink(ChangelogRules::getFormatType),
                    new Row("mongodb", BOUNDED_SCAN),
                    new Row("mongodb-cdc").withSource(ChangelogRules::getMongoDbCdcSourceType),
                    new Row(
                                    "paimon",
                                    KNOWN_CHANGELOG,
                                    PLANNING_IO,
                                    WATERMARK_PUSH_DOWN,
                                    LOOKUP,
                                    FILE_SCAN)
                            .withSource(ChangelogRules::getPaimonSourceType)
                            .withSink(ChangelogRules::getPaimonSinkType)
                            .withBoundedness(BoundednessRules::isPaimonBounded)
                            .withSinkIndex(SinkIndex::findPaimonIndex),
                    new Row("starrocks", KNOWN_CHANGELOG, LOOKUP, BOUNDED_SCAN)
                            .withSource(table -> INSERT_ONLY)
                            .withSink(table -> AS_REQUESTED),
                    new Row("tidb-cdc")
                            .withSource(table -> ChangelogRules.getCdcSourceType(table, UPSERT)),
                    new Row("upsert-kafka", KNOWN_CHANGELOG)
                            .withSource(table -> UPSERT_WITHOUT_INSERT)
                            .withSink(table -> UPSERT),
                    new Row("*-cdc", KNOWN_CHANGELOG, NO_PROJECTION_PUSH_DOWN)
                            .withSource(table -> ChangelogRules.getCdcSourceType(table, RETRACT))
                            .withBoundedness(
                                    table -> table.hasOptionValue("scan.startup.mode", "snapshot")),
                    new Row("*kafka", WATERMARK_PUSH_DOWN, NO_PROJECTION_PUSH_DOWN)
                            .withBoundedness(BoundednessRules::hasStoppingOffsets),
                    new Row("elasticsearch*", BOUNDED_SCAN),
                    new Row("hbase*", BOUNDED_SCAN),
                    new Row("jdbc*", BOUNDED_SCAN));

    /**
     * Flink's built-in sinks that have no state of a connector. They are identified by class,
     * because the sinks of {@code collect} and {@code toDataStream} have no {@code connector}
     * option.
     */
    private static final List<String> STATELESS_SINK_CLASS_PREFIXES =
            List.of("BlackHole", "Print", "Collect", "External");

    private final List<Row> rows;

    private ConnectorProfile(List<Row> rows) {
        this.rows = rows;
    }

    /**
     * Returns the profile of the connector {@code name}. An unknown connector has no traits, and
     * the default changelog rules.
     */
    public static ConnectorProfile forName(String name) {
        return new ConnectorProfile(
                TABLE.stream().filter(row -> row.matchesName(name)).collect(toList()));
    }

    /** Returns the profile of the connector that a table's {@code options} select. */
    public static ConnectorProfile forOptions(Map<String, String> options) {
        return forName(options.getOrDefault("connector", ""));
    }

    /**
     * Returns the names and name patterns of the connectors that have {@code trait}, in table
     * order.
     */
    public static List<String> listNames(ConnectorTrait trait) {
        return TABLE.stream()
                .filter(row -> row.traits.contains(trait))
                .map(row -> row.namePattern)
                .collect(toList());
    }

    /** Returns true if a table sink with {@code simpleClassName} is known to have no state. */
    public static boolean isStatelessSinkClass(String simpleClassName) {
        return STATELESS_SINK_CLASS_PREFIXES.stream().anyMatch(simpleClassName::startsWith);
    }

    /**
     * Returns true if a source with {@code options} terminates. This is inferred, because querying
     * the connector can open a connection.
     */
    public static boolean isBoundedSource(Map<String, String> options) {
        return forOptions(options).isBounded(toStreamingTable(options));
    }

    /** Returns true if a source with {@code options} reads a bounded range of historical data. */
    public static boolean isReplaySource(Map<String, String> options) {
        return BoundednessRules.hasStoppingOffsets(toStreamingTable(options))
                || (forOptions(options).hasTrait(FILE_SCAN) && isBoundedSource(options));
    }

    private static TableDefinition toStreamingTable(Map<String, String> options) {
        return new TableDefinition(options, List.of(), List.of(), false);
    }

    /** Returns true if a scan of {@code table} terminates. */
    public boolean isBounded(TableDefinition table) {
        return hasTrait(BOUNDED_SCAN)
                || rows.stream()
                        .flatMap(row -> Stream.ofNullable(row.boundednessRule))
                        .findFirst()
                        .orElse(BoundednessRules::isBoundedByDefault)
                        .test(table);
    }

    public boolean hasAsyncLookup(TableDefinition table) {
        return hasTrait(ASYNC_LOOKUP) && !table.hasOptionValue("lookup.async", "false");
    }

    /** Returns the index that the sink of {@code table} maintains, if it has one. */
    public Optional<SinkIndex> findSinkIndex(TableDefinition table) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.sinkIndexRule))
                .findFirst()
                .flatMap(rule -> rule.apply(table));
    }

    public boolean hasTrait(ConnectorTrait trait) {
        return rows.stream().anyMatch(row -> row.traits.contains(trait));
    }

    public ChangelogType getSourceChangelogType(TableDefinition table) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.sourceRule))
                .findFirst()
                .orElse(ChangelogRules::getFormatType)
                .apply(table);
    }

    public ChangelogType getSinkChangelogType(TableDefinition table) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.sinkRule))
                .findFirst()
                .orElse(ChangelogRules::getDefaultSinkType)
                .apply(table);
    }

    private static final class Row {
        final String namePattern;
        final Set<ConnectorTrait> traits;
        @Nullable Function<TableDefinition, ChangelogType> sourceRule;
        @Nullable Function<TableDefinition, ChangelogType> sinkRule;
        @Nullable Predicate<TableDefinition> boundednessRule;
        @Nullable Function<TableDefinition, Optional<SinkIndex>> sinkIndexRule;

        Row(String namePattern, ConnectorTrait... traits) {
            this.namePattern = namePattern;
            this.traits = Set.of(traits);
        }

        Row withSource(Function<TableDefinition, ChangelogType> rule) {
            sourceRule = rule;
            return this;
        }

        Row withSink(Function<TableDefinition, ChangelogType> rule) {
            sinkRule = rule;
            return this;
        }

        Row withBoundedness(Predicate<TableDefinition> rule) {
            boundednessRule = rule;
            return this;
        }

        Row withSinkIndex(Function<TableDefinition, Optional<SinkIndex>> rule) {
            sinkIndexRule = rule;
            return this;
        }

        boolean matchesName(String name) {
            String literal = namePattern.replace("*", "");
            if (namePattern.startsWith("*")) {
                return name.endsWith(literal);
            }
            return namePattern.endsWith("*") ? name.startsWith(literal) : name.equals(literal);
        }
    }
}
