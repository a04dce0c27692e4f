// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.rocks.StoredLists;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.ttl.TtlValue;

/** A keyed list state whose elements expire individually. */
public final class ExpiringListState<T> extends ExpiringState implements ListState<T> {
    private final ListState<TtlValue<T>> delegate;

    ExpiringListState(
            StateContext context,
            String name,
            ExpirySchedule schedule,
            RefreshPolicy refreshPolicy,
            InternalKvState<Object, VoidNamespace, ?> backendState,
            ListState<TtlValue<T>> delegate) {
        super(context, name, schedule, refreshPolicy, backendState);
        this.delegate = delegate;
    }

    @Override
    public Iterable<T> get() throws Exception {
        return rewriteElements(element ->
                !recordRead(element)
                        ? NO_TIMESTAMP
                        : refreshPolicy == RefreshPolicy.SCAN && isFromEarlierEpoch(element)
                                ? getWriteTimestamp()
                                : element.getLastAccessTimestamp());
    }

    @Override
    public void rewriteTimestamps(LongUnaryOperator timestampMapper) throws Exception {
        if (context.cache == null) {
            rewriteElements(
                    element -> timestampMapper.applyAsLong(element.getLastAccessTimestamp()));
            return;
        }
        StoredLists.rewriteTimestamps(
                context.cache.rocks,
                name,
                ((ListSerializer<?>) backendState.getValueSerializer()).getElementSerializer(),
                timestampMapper.andThen(this::recordTimestamp),
                NO_TIMESTAMP);
    }

    /**
     * Sets each element's timestamp to the result of {@code timestampMapper}, removes those that
     * map to {@link #NO_TIMESTAMP}, and returns the remaining values.
     */
    private List<T> rewriteElements(ToLongFunction<TtlValue<T>> timestampMapper) throws Exception {
        List<TtlValue<T>> retainedElements = new ArrayList<>();
        boolean hasChanged = false;
        for (TtlValue<T> element :
                Objects.requireNonNullElse(delegate.get(), List.<TtlValue<T>>of())) {
            long timestamp = timestampMapper.applyAsLong(element);
            boolean isUnchanged = timestamp == element.getLastAccessTimestamp();
            hasChanged |= !isUnchanged;
            if (timestamp != NO_TIMESTAMP) {
                retainedElements.add(
                        isUnchanged ? element : createTtlValue(element.getUserValue(), timestamp));
            }
        }
        if (hasChanged) {
            delegate.update(retainedElements);
        }
        return retainedElements.stream().map(TtlValue::getUserValue).collect(Collectors.toList());
    }

    @Override
    public void add(T value) throws Exception {
        delegate.add(createTtlValue(value, getWriteTimestamp()));
    }

    @Override
    public void addAll(List<T> values) throws Exception {
        delegate.addAll(addTimestamps(values));
    }

    @Override
    public void update(List<T> values) throws Exception {
        delegate.update(addTimestamps(values));
    }

    @Override
    public void clear() {
        delegate.clear();
    }

    private List<TtlValue<T>> addTimestamps(List<T> values) {
        long timestamp = getWriteTimestamp();
        return values.stream()
                .map(value -> createTtlValue(value, timestamp))
                .collect(Collectors.toList());
    }

    @Override
    public void visitEntries(EntryListener visitor) throws Exception {
        for (TtlValue<T> element :
                Objects.requireNonNullElse(delegate.get(), List.<TtlValue<T>>of())) {
            visitor.onEntry(null, element.getUserValue(), element.getLastAccessTimestamp());
        }
    }
}
