// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class SavedClockSerializerTest {
    private final SavedClockSerializer serializer = new SavedClockSerializer();

    @Test
    void deserializesOnlyDuringOwnRestore() throws Exception {
        SavedClock clock = new SavedClock(1, 2, 3, 4);
        DataOutputSerializer output = new DataOutputSerializer(1);
        serializer.serialize(clock, output);
        byte[] bytes = output.getCopyOfBuffer();

        assertThat(bytes).hasSize(serializer.getLength());
        RuntimeOnlySerializer.runWithDeserializationEnabled(() ->
                assertThat(serializer.deserialize(new DataInputDeserializer(bytes)))
                        .usingRecursiveComparison()
                        .isEqualTo(clock));
        assertThatThrownBy(() -> serializer.deserialize(new DataInputDeserializer(bytes)))
                .rootCause()
                .hasMessageContaining("EVENT_TIME");
    }
}
