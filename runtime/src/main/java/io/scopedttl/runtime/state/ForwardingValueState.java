// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.io.IOException;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A value state that forwards all calls to a delegate, with hooks for a subclass to intercept reads
 * and writes.
 */
public abstract class ForwardingValueState<T> implements ValueState<T> {
    private final ValueState<T> state;

    @SuppressWarnings("unchecked")
    protected ForwardingValueState(State state) {
        this.state = (ValueState<T>) state;
    }

    protected void beforeClear() {}

    protected void beforeRead() throws Exception {}

    protected void afterRead(@Nullable T value) throws Exception {}

    protected void beforeWrite(T value) throws Exception {}

    protected void afterWrite(T value) {}

    @Override
    public final @Nullable T value() throws IOException {
        try {
            beforeRead();
            T value = state.value();
            afterRead(value);
            return value;
        } catch (Exception e) {
            ExceptionUtils.rethrowIOException(e);
            throw new IOException(e);
        }
    }

    @Override
    public final void update(T value) throws IOException {
        try {
            beforeWrite(value);
            state.update(value);
            afterWrite(value);
        } catch (Exception e) {
            ExceptionUtils.rethrowIOException(e);
        }
    }

    @Override
    public final void clear() {
        beforeClear();
        state.clear();
    }
}
