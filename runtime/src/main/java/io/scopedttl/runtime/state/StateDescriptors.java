// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.ttl.TtlStateFactory.TtlSerializer;

/** Derives the descriptor under which a backend stores a value, list or map state. */
public final class StateDescriptors {
    private StateDescriptors() {}

    /** Returns a copy of the operator's {@code descriptor} that has no TTL configuration. */
    public static StateDescriptor<?, ?> toStoredFormat(
            StateDescriptor<?, ?> descriptor, boolean hasTimestamps) {
        String name = descriptor.getName();
        if (descriptor instanceof MapStateDescriptor) {
            MapStateDescriptor<?, ?> mapDescriptor = (MapStateDescriptor<?, ?>) descriptor;
            return new MapStateDescriptor<>(
                    name,
                    mapDescriptor.getKeySerializer(),
                    toStoredFormat(mapDescriptor.getValueSerializer(), hasTimestamps));
        } else if (descriptor instanceof ListStateDescriptor) {
            return new ListStateDescriptor<>(
                    name,
                    toStoredFormat(
                            ((ListStateDescriptor<?>) descriptor).getElementSerializer(),
                            hasTimestamps));
        }
        return new ValueStateDescriptor<>(
                name, toStoredFormat(descriptor.getSerializer(), hasTimestamps));
    }

    private static TypeSerializer<?> toStoredFormat(
            TypeSerializer<?> valueSerializer, boolean hasTimestamps) {
        return hasTimestamps
                ? new TtlSerializer<>(LongSerializer.INSTANCE, valueSerializer)
                : valueSerializer;
    }
}
