// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import io.scopedttl.runtime.flink.InputChannelAccessor;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.output.RoutingOutput;
import io.scopedttl.runtime.output.RoutingSettings;
import io.scopedttl.runtime.output.WatermarkTrackingOutput;
import io.scopedttl.runtime.settings.BucketSettings;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.strategy.GroupRefreshSender;
import io.scopedttl.runtime.strategy.LateBucketsLastFunction;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.EventTimeSettings;
import io.scopedttl.runtime.time.PeriodKey;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.bundle.MapBundleOperator;
import org.jspecify.annotations.Nullable;

/** The settings and resources of the wrapper around one of Flink's operators. */
final class WrapperContext {
    final StreamOperatorParameters<RowData> parameters;
    final OperatorBudget budget;

    /** Null for an operator that only propagates event time or keep-alives. */
    final @Nullable ExpirySettings expirySettings;

    final RoutingSettings routing;
    final RoutingOutput output;

    /** The task's TTL clock, for an operator that has no keyed backend to get it from. */
    TtlTimeProvider processingTime = TtlTimeProvider.DEFAULT;

    // These fields are null or zero for an operator that is not involved in event-time retention.
    final @Nullable EventTime eventTime;
    final @Nullable WatermarkTrackingOutput watermarkOutput;
    final long flushPeriodMillis;
    final @Nullable PeriodKey periodKey;

    /** Replaces the output in {@code parameters}, so it must run before the operator is created. */
    WrapperContext(
            StreamOperatorParameters<RowData> parameters,
            @Nullable ExpirySettings expirySettings,
            @Nullable EventTimeSettings eventTimeSettings,
            RoutingSettings routing,
            @Nullable MemorySize slotBudget) {
        this.routing = routing;
        this.parameters = parameters;
        this.expirySettings = expirySettings;
        budget = OperatorBudget.create(parameters.getContainingTask().getEnvironment(), slotBudget);
        if (eventTimeSettings == null) {
            eventTime = null;
            watermarkOutput = null;
            flushPeriodMillis = 0;
            periodKey = null;
        } else {
            eventTime = new EventTime(eventTimeSettings, budget.createShare());
            watermarkOutput =
                    new WatermarkTrackingOutput(
                            parameters.getOutput(),
                            eventTime,
                            eventTimeSettings.getWatermarkStepMillis());
            flushPeriodMillis = eventTimeSettings.getFlushPeriodMillis();
            periodKey = eventTimeSettings.getPeriodKey();
        }
        output =
                new RoutingOutput(
                        Objects.requireNonNullElse(watermarkOutput, parameters.getOutput()),
                        routing,
                        eventTime);
        StreamOperatorAccessor.replaceOutput(parameters, output);
    }

    /**
     * Makes {@code operator}, which must not be open yet, refresh the busy groups of the split
     * aggregates that it feeds, if any.
     */
    void startGroupRefreshes(StreamOperator<RowData> operator) {
        if (operator instanceof MapBundleOperator
                && routing.getSplitConsumers().stream()
                        .anyMatch(buckets -> buckets.closesPeriods)) {
            new LateBucketsLastFunction(operator, Objects.requireNonNull(eventTime))
                    .installInOperator();
        }
        for (BucketSettings buckets : routing.getSplitConsumers()) {
            output.addRowListener(
                    new GroupRefreshSender(
                                    buckets,
                                    output,
                                    parameters.getContainingTask().getEnvironment(),
                                    processingTime,
                                    eventTime,
                                    budget.createShare())
                            ::onRowEmitted);
        }
    }

    /** See {@link InputChannelAccessor#createChannelReader}. */
    Supplier<Object> createChannelReader(int inputIndex) {
        return eventTime != null && parameters.getStreamConfig().isChainStart()
                ? InputChannelAccessor.createChannelReader(
                        parameters.getContainingTask(), inputIndex)
                : InputChannelAccessor.SINGLE_CHANNEL;
    }
}
