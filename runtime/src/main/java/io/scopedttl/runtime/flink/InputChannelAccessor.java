// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.Field;
import java.util.function.Supplier;
import org.apache.flink.streaming.runtime.io.AbstractStreamTaskNetworkInput;
import org.apache.flink.streaming.runtime.io.StreamMultipleInputProcessor;
import org.apache.flink.streaming.runtime.io.StreamOneInputProcessor;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.function.FunctionUtils;

/** Tells which network channel a task's current record is from. */
public final class InputChannelAccessor {
    /** The reader for an input that is not read from the network. */
    public static final Supplier<Object> SINGLE_CHANNEL = () -> InputChannelAccessor.class;

    private InputChannelAccessor() {}

    /**
     * Returns a reader of an object that identifies the current channel of the input {@code
     * inputIndex} of the task's first operator.
     */
    public static Supplier<Object> createChannelReader(StreamTask<?, ?> task, int inputIndex) {
        Object processor = ReflectionAccess.readNullableField(task, "inputProcessor");
        if (processor instanceof StreamMultipleInputProcessor) {
            Object[] processors = ReflectionAccess.readField(processor, "inputProcessors");
            processor = inputIndex < processors.length ? processors[inputIndex] : null;
        }
        if (!(processor instanceof StreamOneInputProcessor)) {
            return SINGLE_CHANNEL;
        }
        // Flink replaces the input when it has read the records of an unaligned checkpoint.
        Supplier<Object> inputReader = ReflectionAccess.createFieldReader(processor, "input");
        if (!(inputReader.get() instanceof AbstractStreamTaskNetworkInput)) {
            return SINGLE_CHANNEL;
        }
        Field channel =
                ReflectionAccess.getField(AbstractStreamTaskNetworkInput.class, "lastChannel");
        return FunctionUtils.uncheckedSupplier(() -> channel.get(inputReader.get()));
    }
}
