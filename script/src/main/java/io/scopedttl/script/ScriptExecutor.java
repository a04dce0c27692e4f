// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import java.util.List;
import java.util.function.Consumer;

/** Executes a script's statements in order, up to the first that fails. */
public final class ScriptExecutor implements AutoCloseable {
    private final TableSession session;
    private final Consumer<String> progressListener;
    private volatile boolean isClosed;

    public ScriptExecutor(TableSession session, Consumer<String> progressListener) {
        this.session = session;
        this.progressListener = progressListener;
    }

    /** Prevents further statements from starting. */
    @Override
    public void close() {
        isClosed = true;
    }

    /**
     * Executes the statements of {@code scripts} in one session, and throws a {@link
     * ScriptException} for the first that fails.
     */
    public void executeScripts(List<Script> scripts) {
        for (Script script : scripts) {
            executeScript(script, scripts.size() == 1 ? "" : script.getText().getFile() + ", ");
        }
    }

    private void executeScript(Script script, String fileLabel) {
        List<Statement> statements = script.getStatements();
        for (int i = 0; i < statements.size() && !isClosed; i++) {
            Statement statement = statements.get(i);
            progressListener.accept(
                    String.format(
                            "[%d/%d] %sline %d: %s",
                            i + 1,
                            statements.size(),
                            fileLabel,
                            statement.getStartPosition().getLine(),
                            statement.getFirstKeyword()));
            session.executeStatement(statement);
        }
        session.requireClosedStatementSet();
    }
}
