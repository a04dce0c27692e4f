// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.joining;

import io.scopedttl.parser.DurationParser;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import io.scopedttl.script.ScriptException;
import io.scopedttl.script.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ddl.AlterTableRenameOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;

/** The update horizons that comments such as {@code -- scoped-ttl: update-horizon 3d} declare. */
final class UpdateHorizonRegistry {
    /**
     * Group 1 captures the duration, without any reason after a colon or in parentheses. A line
     * comment within a block comment is commented out, and declares nothing.
     */
    private static final Pattern DECLARATION_PATTERN =
            Pattern.compile(
                    "(?im)(?:\\A-{2,}|\\A/\\*|^)[\\s*]*scoped-ttl:?\\s*update[-_ ]?horizon[ \\t]*[:=]?([^:(*\\r\\n]*)");

    private static final String EXAMPLE = "as in: -- scoped-ttl: update-horizon 3d";

    private final Map<String, Duration> horizonsByTable = new HashMap<>();

    /** Returns the current horizons, by the serializable form of their table's identifier. */
    Map<String, Duration> getHorizons() {
        return horizonsByTable;
    }

    /**
     * Validates the declarations in the comments of {@code statement}.
     *
     * @throws ScriptException if one is invalid, or if the statement creates no table
     */
    static void validateDeclarations(Statement statement) {
        parseHorizon(statement);
    }

    /** Applies a DDL {@code operation} of {@code statement} to the horizons. */
    void recordOperation(Operation operation, Statement statement) {
        if (operation instanceof CreateTableASOperation) {
            recordOperation(
                    ((CreateTableASOperation) operation).getCreateTableOperation(), statement);
        } else if (operation instanceof ReplaceTableAsOperation) {
            recordOperation(
                    ((ReplaceTableAsOperation) operation).getCreateTableOperation(), statement);
        } else if (operation instanceof CreateTableOperation) {
            CreateTableOperation create = (CreateTableOperation) operation;
            recordTable(create.getTableIdentifier(), create.isIgnoreIfExists(), statement);
        } else if (operation instanceof CreateMaterializedTableOperation) {
            recordTable(
                    ((CreateMaterializedTableOperation) operation).getTableIdentifier(),
                    false,
                    statement);
        } else if (operation instanceof DropTableOperation) {
            horizonsByTable.remove(
                    ((DropTableOperation) operation).getTableIdentifier().asSerializableString());
        } else if (operation instanceof AlterTableRenameOperation) {
            AlterTableRenameOperation rename = (AlterTableRenameOperation) operation;
            Duration horizon =
                    horizonsByTable.remove(rename.getTableIdentifier().asSerializableString());
            if (horizon != null) {
                horizonsByTable.put(rename.getNewTableIdentifier().asSerializableString(), horizon);
            }
        }
    }

    private void recordTable(ObjectIdentifier table, boolean keepsExisting, Statement statement) {
        String name = table.asSerializableString();
        if (!keepsExisting) {
            horizonsByTable.remove(name);
        }
        try {
            parseHorizon(statement).ifPresent(horizon -> horizonsByTable.put(name, horizon));
        } catch (ScriptException invalidDeclaration) {
            // validateDeclarations reports it. The table exists, so its readers are still planned.
            horizonsByTable.remove(name);
        }
    }

    private static Optional<Duration> parseHorizon(Statement statement) {
        Duration horizon = null;
        for (Token comment : statement.getComments()) {
            Matcher matcher = DECLARATION_PATTERN.matcher(comment.image);
            while (matcher.find()) {
                SourcePosition position = statement.getText().getStartPosition(comment);
                if (!isTableDefinition(statement)) {
                    throw new ScriptException(
                            position,
                            "An update-horizon comment belongs to a CREATE TABLE, but this statement creates no table. Put it before that statement, in it, or on the line of its semicolon.");
                }
                Duration declared = parseDuration(extractDuration(matcher.group(1)), position);
                if (horizon != null && !horizon.equals(declared)) {
                    throw new ScriptException(
                            position,
                            String.format(
                                    "This table has two update horizons, %s and %s. Remove one of them.",
                                    Retention.of(horizon), Retention.of(declared)));
                }
                horizon = declared;
            }
        }
        return Optional.ofNullable(horizon);
    }

    /** Returns {@code text} without quotes, trailing punctuation, and a reason after {@code --}. */
    private static String extractDuration(String text) {
        String duration = StringUtils.stripEnd(StringUtils.substringBefore(text, "--"), " \t.,");
        return StringUtils.strip(duration, " \t'\";");
    }

    private static Duration parseDuration(String text, SourcePosition position) {
        if (text.isEmpty()) {
            throw new ScriptException(
                    position, "The update horizon has no duration. Write one, " + EXAMPLE);
        }
        Retention horizon;
        try {
            horizon = Retention.of(DurationParser.parse(text));
        } catch (IllegalArgumentException e) {
            throw new ScriptException(
                    position,
                    String.format(
                            "Invalid update horizon '%s': %s. Write a duration, and any reason in parentheses, %s",
                            StringUtils.abbreviate(text, 100), e.getMessage(), EXAMPLE));
        }
        if (horizon.isNever()) {
            throw new ScriptException(
                    position,
                    "An update horizon must be greater than zero. If rows can change at any time, remove the comment.");
        }
        // Longer horizons are equivalent, and adding a period to them could overflow.
        return State.toEffectiveRetention(horizon).isNever()
                ? Retention.CENTURY.getTtl()
                : horizon.getTtl();
    }

    private static boolean isTableDefinition(Statement statement) {
        return statement.getTokens().stream()
                .limit(5)
                .map(token -> token.image.toUpperCase(Locale.ROOT))
                .collect(joining(" "))
                .matches("(?s)(CREATE|REPLACE)( OR \\w+)?( TEMPORARY| MATERIALIZED)? TABLE\\b.*");
    }
}
