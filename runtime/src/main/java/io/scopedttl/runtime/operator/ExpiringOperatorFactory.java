// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import io.scopedttl.runtime.flink.DelegatingOperatorFactory;
import io.scopedttl.runtime.output.RoutingSettings;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.strategy.ExpiryStrategyFactory;
import io.scopedttl.runtime.time.EventTimeSettings;
import java.util.Objects;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the factory of one of Flink's operators to add expiry. It chains as the wrapped factory
 * does, so the operator keeps its id.
 */
public final class ExpiringOperatorFactory extends DelegatingOperatorFactory {
    private static final long serialVersionUID = 1L;

    private final @Nullable ExpirySettings expiry;
    private final @Nullable EventTimeSettings eventTime;
    private final RoutingSettings routing;

    /** The heap memory that the runtime may use in each slot, or null for the default. */
    private final @Nullable MemorySize slotBudget;

    public ExpiringOperatorFactory(
            StreamOperatorFactory<RowData> delegate,
            @Nullable ExpirySettings expiry,
            @Nullable EventTimeSettings eventTime,
            RoutingSettings routing,
            @Nullable MemorySize slotBudget) {
        super(delegate);
        this.routing = routing;
        this.expiry = expiry;
        this.eventTime = eventTime;
        this.slotBudget = slotBudget;
        if (expiry != null && delegate instanceof SimpleOperatorFactory) {
            // Fails the planning, rather than the job, if Flink's operator lacks a member.
            Object operator = ((SimpleOperatorFactory<?>) delegate).getOperator();
            Objects.requireNonNull(
                    ExpiryStrategyFactory.forKind(expiry.getKind())
                            .inspectOperator(expiry.getKind(), operator));
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T extends StreamOperator<RowData>> T createStreamOperator(
            StreamOperatorParameters<RowData> parameters) {

        WrapperContext wrapperContext =
                new WrapperContext(parameters, expiry, eventTime, routing, slotBudget);

        StreamOperator<RowData> operator = createDelegateOperator(parameters);
        if (operator instanceof OneInputStreamOperator) {
            return (T)
                    new ExpiringOneInputOperator(
                            (OneInputStreamOperator<RowData, RowData>) operator, wrapperContext);
        }
        if (operator instanceof TwoInputStreamOperator) {
            return (T)
                    new ExpiringTwoInputOperator(
                            (TwoInputStreamOperator<RowData, RowData, RowData>) operator,
                            wrapperContext);
        }
        return (T)
                new ExpiringMultiInputOperator(
                        (MultipleInputStreamOperator<RowData>) operator, wrapperContext);
    }
}
