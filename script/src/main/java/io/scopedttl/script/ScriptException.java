// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import io.scopedttl.position.SourcePosition;
import org.jspecify.annotations.Nullable;

/** A failure at a known position in a script. */
public final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient SourcePosition position;
    private final transient @Nullable Statement statement;

    public ScriptException(SourcePosition position, String message) {
        super(message);
        this.position = position;
        this.statement = null;
    }

    public ScriptException(Statement statement, Throwable cause) {
        super(cause);
        this.position =
                new SourcePosition(
                        statement.getText().getFile(),
                        statement.getStartPosition().getLine(),
                        0,
                        null);
        this.statement = statement;
    }

    SourcePosition getPosition() {
        return position;
    }

    /**
     * Returns the statement to which a line and column in the cause's message refer, or null if
     * there is none.
     */
    @Nullable Statement getStatement() {
        return statement;
    }
}
