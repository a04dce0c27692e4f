// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements of a SQL file, up to its end or its {@code QUIT}. */
public final class Script {
    private static final Set<String> QUIT_COMMANDS = Set.of("QUIT", "EXIT");
    private static final Set<String> INTERACTIVE_COMMANDS = Set.of("CLEAR", "HELP");

    private final ScriptText text;
    private final List<Statement> statements = new ArrayList<>();
    private @Nullable ScriptException unclosedTokenError;

    public Script(ScriptText text) {
        this(text, new StatementSplitter(text));
    }

    private Script(ScriptText text, StatementSplitter splitter) {
        this.text = text;
        try {
            for (Statement next = splitter.readStatement();
                    next != null;
                    next = splitter.readStatement()) {
                String command = next.getTokens().size() == 1 ? next.getFirstKeyword() : "";
                if (QUIT_COMMANDS.contains(command)) {
                    break;
                }
                if (!INTERACTIVE_COMMANDS.contains(command)) {
                    statements.add(next);
                }
            }
        } catch (ScriptException e) {
            unclosedTokenError = e;
        }
    }

    /**
     * Parses {@code text} and {@linkplain #validateText validates} it. A statement without a hint
     * may have any length, because only Flink processes it.
     */
    public static Script parseForExecution(ScriptText text) {
        return parseWithLengthLimit(text)
                .orElseGet(() -> new Script(text, new StatementSplitter(text, Integer.MAX_VALUE)))
                .validateText();
    }

    private static Optional<Script> parseWithLengthLimit(ScriptText text) {
        StatementSplitter splitter = new StatementSplitter(text);
        Script script = new Script(text, splitter);
        return splitter.isAtOversizedUnhintedStatement() ? Optional.empty() : Optional.of(script);
    }

    public ScriptText getText() {
        return text;
    }

    public List<Statement> getStatements() {
        return statements;
    }

    /** Returns the statements, with each statement set replaced by its substatements. */
    public List<Statement> getFlattenedStatements() {
        return statements.stream()
                .flatMap(statement ->
                        statement.getSubstatements().isEmpty()
                                ? Stream.of(statement)
                                : statement.getSubstatements().stream())
                .collect(toList());
    }

    /**
     * Returns the error that ended the reading of the file, if any: an unclosed quote or comment,
     * or a statement that is too long.
     */
    public Optional<ScriptException> getUnclosedTokenError() {
        return Optional.ofNullable(unclosedTokenError);
    }

    /**
     * Throws for an unclosed quote or comment or an undefined variable, so that these errors are
     * reported before any statement runs.
     */
    public Script validateText() {
        if (unclosedTokenError != null) {
            throw unclosedTokenError;
        }
        statements.forEach(Statement::requireDefinedVariables);
        return this;
    }
}
