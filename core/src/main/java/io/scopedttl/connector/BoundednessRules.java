// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.connector;

/** Derives from a table's options and the runtime mode whether a scan of the table terminates. */
final class BoundednessRules {
    private BoundednessRules() {}

    /** An unknown connector is assumed to support batch mode, so that it causes no false error. */
    static boolean isBoundedByDefault(TableDefinition table) {
        return table.isBatch() || hasStoppingOffsets(table);
    }

    static boolean hasStoppingOffsets(TableDefinition table) {
        return !table.getOption("scan.bounded.mode", "unbounded").equals("unbounded");
    }

    static boolean hasRowLimit(TableDefinition table) {
        return table.hasOption("number-of-rows") || table.hasAnyOptionWithValue("sequence");
    }

    static boolean isPaimonSnapshotRead(TableDefinition table) {
        return table.isBatch() || table.isEnabled("scan.bounded");
    }

    static boolean isPaimonBounded(TableDefinition table) {
        return isPaimonSnapshotRead(table) || table.hasOption("scan.bounded.watermark");
    }
}
