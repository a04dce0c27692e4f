// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import org.apache.flink.table.api.ValidationException;

/**
 * An error whose message can be printed unchanged: it includes the position and the cause, and
 * contains no secret.
 */
public final class UserErrorException extends ValidationException {
    private static final long serialVersionUID = 1L;

    public UserErrorException(String message) {
        super(message);
    }
}
