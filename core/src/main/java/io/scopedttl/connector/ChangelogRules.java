// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

import static io.scopedttl.connector.ChangelogType.AS_REQUESTED;
import static io.scopedttl.connector.ChangelogType.INSERT_ONLY;
import static io.scopedttl.connector.ChangelogType.REQUESTED_UPSERT;
import static io.scopedttl.connector.ChangelogType.REQUESTED_UPSERT_KEY_ONLY_DELETES;
import static io.scopedttl.connector.ChangelogType.RETRACT;
import static io.scopedttl.connector.ChangelogType.RETRACT_WITHOUT_DELETE;
import static io.scopedttl.connector.ChangelogType.UPSERT;
import static io.scopedttl.connector.ChangelogType.UPSERT_KEY_ONLY_DELETES;
import static io.scopedttl.connector.ChangelogType.UPSERT_WITHOUT_DELETE;

import java.util.List;

/** Derives a connector's changelog type from a table's options and primary key. */
final class ChangelogRules {
    private static final List<String> CHANGELOG_FORMAT_PREFIXES =
            List.of("debezium-", "canal-", "maxwell-", "ogg-", "changelog-");

    private ChangelogRules() {}

    static ChangelogType getFormatType(TableDefinition table) {
        String format = table.getOption("value.format", table.getOption("format", ""));
        return CHANGELOG_FORMAT_PREFIXES.stream().anyMatch(format::startsWith)
                ? RETRACT
                : INSERT_ONLY;
    }

    static ChangelogType getDefaultSinkType(TableDefinition table) {
        return table.hasPrimaryKey() && !needsUpdateBefore(table) ? UPSERT : AS_REQUESTED;
    }

    /** Evaluates Paimon's options, which also apply to connectors that are derived from Paimon. */
    private static boolean needsUpdateBefore(TableDefinition table) {
        return table.hasOptionValue("changelog-producer", "input")
                || table.hasOptionValue("merge-engine", "aggregation")
                || (table.hasOptionValue("merge-engine", "partial-update")
                        && table.hasOptionMatching("fields\\..*[.-]aggregate-function"));
    }

    static ChangelogType getPaimonSourceType(TableDefinition table) {
        if (BoundednessRules.isPaimonSnapshotRead(table)
                || !table.hasPrimaryKey()
                || table.hasOptionValue("merge-engine", "first-row")) {
            return INSERT_ONLY;
        }
        boolean hasChangelogProducer =
                !table.getOption("changelog-producer", "none").equals("none");
        return hasChangelogProducer || table.isEnabled("scan.remove-normalize")
                ? RETRACT
                : UPSERT_KEY_ONLY_DELETES;
    }

    static ChangelogType getPaimonSinkType(TableDefinition table) {
        if (!table.hasPrimaryKey() || needsUpdateBefore(table)) {
            return AS_REQUESTED;
        }
        return table.isEnabled("sink.key-only-deletes.enabled")
                ? REQUESTED_UPSERT_KEY_ONLY_DELETES
                : REQUESTED_UPSERT;
    }

    static ChangelogType getFlussSourceType(TableDefinition table) {
        if (table.isBatch()
                || !table.hasPrimaryKey()
                || table.hasOptionValue("table.merge-engine", "first_row")) {
            return INSERT_ONLY;
        }
        // The server sets the delete behavior of a table with a merge engine to "ignore".
        String defaultBehavior = table.hasOption("table.merge-engine") ? "ignore" : "allow";
        boolean hasDeletes =
                table.getOption("table.delete.behavior", defaultBehavior).equals("allow");
        if (table.hasOptionValue("table.changelog.image", "wal")) {
            return hasDeletes ? UPSERT : UPSERT_WITHOUT_DELETE;
        }
        return hasDeletes ? RETRACT : RETRACT_WITHOUT_DELETE;
    }

    static ChangelogType getFlussSinkType(TableDefinition table) {
        return table.hasPrimaryKey() || table.isEnabled("sink.ignore-delete")
                ? REQUESTED_UPSERT
                : INSERT_ONLY;
    }

    static ChangelogType getHudiSourceType(TableDefinition table) {
        boolean isStreaming = table.isEnabled("read.streaming.enabled");
        boolean isIncremental =
                table.hasOption("read.start-commit") || table.hasOption("read.end-commit");
        boolean hasCdc =
                table.getOption("cdc.enabled", table.getOption("hoodie.table.cdc.enabled", ""))
                        .equals("true");
        return (isStreaming && table.isEnabled("changelog.enabled"))
                        || (hasCdc && (isStreaming || isIncremental))
                ? RETRACT
                : INSERT_ONLY;
    }

    static ChangelogType getHudiSinkType(TableDefinition table) {
        return table.isEnabled("changelog.enabled") ? RETRACT : UPSERT;
    }

    static ChangelogType getDorisSinkType(TableDefinition table) {
        return table.hasOptionValue("sink.ignore.update-before", "false")
                ? RETRACT
                : UPSERT_KEY_ONLY_DELETES;
    }

    static ChangelogType getMongoDbCdcSourceType(TableDefinition table) {
        return getCdcSourceType(
                table, table.isEnabled("scan.full-changelog") ? RETRACT : UPSERT_KEY_ONLY_DELETES);
    }

    static ChangelogType getCdcSourceType(TableDefinition table, ChangelogType defaultType) {
        if (table.isEnabled("scan.read-changelog-as-append-only.enabled")) {
            return INSERT_ONLY;
        }
        return table.hasOptionValue("changelog-mode", "upsert")
                ? UPSERT_KEY_ONLY_DELETES
                : defaultType;
    }
}
