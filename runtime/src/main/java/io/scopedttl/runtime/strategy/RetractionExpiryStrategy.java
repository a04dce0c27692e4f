// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.retract.RetractingOperator;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.util.function.BiFunction;
import org.apache.flink.table.data.RowData;

/**
 * The strategy for the operator of RETRACT_ON_EXPIRY. That operator expires its own rows, so this
 * class only gives it the clock, and turns the duplicates that it drops into keep-alives.
 */
final class RetractionExpiryStrategy extends ExpiryStrategy {
    private RetractionExpiryStrategy(
            RetractingOperator operator, StateContext context, KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        operator.setContext(context, this::emitKeepAliveIfDue);
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return RefreshPolicy.NONE;
    }

    private void emitKeepAliveIfDue(RowData duplicate) {
        if (keepAliveEmitter.isEntryDue(0)) {
            keepAliveEmitter.emitKeepAlive(duplicate, false);
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            return (context, emitter) ->
                    new RetractionExpiryStrategy((RetractingOperator) operator, context, emitter);
        }
    }
}
