// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;

/**
 * Reports a {@code scoped-ttl.table-ttl.NAME} setting that names no table or view. The session that
 * plans a script detects those.
 */
@AutoService(Check.class)
public final class UnknownTableCheck extends Check {
    public UnknownTableCheck() {
        super("unknown-table", Severity.WARNING, 15);
    }

    public Finding createFinding(SourcePosition position, TableTtlSetting setting) {
        return new Finding(
                        this,
                        position,
                        "'"
                                + setting.getKey()
                                + "' names no table or view, so it sets no retention")
                .withSuggestion(
                        setting.parseName().isEmpty()
                                ? "End the key with table, database.table or catalog.database.table, with backticks around a part that contains a dot"
                                : "Write the name as in a query: in the same letter case, and with its database if that is not the current one");
    }
}
