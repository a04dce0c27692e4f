// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.state.StateContext;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * Fails an operator of one kind in the middle of a pass that it makes over its state as it opens.
 */
final class RestoreInterrupter {
    /** The injected failure. */
    static final class InjectedFailure extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final OperatorKind kind;
    private boolean hasVisitedEntry;

    RestoreInterrupter(OperatorKind kind) {
        this.kind = kind;
    }

    /** A pass checks for a cancel before each entry, so the second check follows one entry. */
    void installIfKindMatches(StateContext context) throws IllegalAccessException {
        if (context.settings.getKind() == kind) {
            BooleanSupplier cancelCheck =
                    () -> {
                        if (hasVisitedEntry) {
                            throw new InjectedFailure();
                        }
                        hasVisitedEntry = true;
                        return false;
                    };
            FieldUtils.writeField(context, "isTaskCancelled", cancelCheck, true);
        }
    }
}
