// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.state.StateContext;
import java.util.function.BiFunction;

/**
 * Creates the strategy for one of Flink's operators. If an {@link OperatorKind} names the strategy
 * {@code X}, its factory is the class {@code XExpiryStrategy.Factory} of this package.
 */
public interface ExpiryStrategyFactory {

    /**
     * Returns the constructor of the strategy for {@code operator}, which must not be open yet. It
     * throws if the operator lacks a member that the strategy requires, so the planner calls it
     * too.
     */
    BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
            OperatorKind kind, Object operator);

    static ExpiryStrategyFactory forKind(OperatorKind kind) {
        String className =
                ExpiryStrategy.class.getPackageName()
                        + "."
                        + kind.getExpiryStrategyName()
                        + "ExpiryStrategy$Factory";
        try {
            return Class.forName(className)
                    .asSubclass(ExpiryStrategyFactory.class)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    "operator kind " + kind + " has no expiry strategy factory " + className, e);
        }
    }
}
