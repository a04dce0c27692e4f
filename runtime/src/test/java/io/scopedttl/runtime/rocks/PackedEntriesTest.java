// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.Test;

class PackedEntriesTest {
    private final PackedEntries entries = new PackedEntries();

    @Test
    void matchesSortedMapUnderRandomOperations() {
        NavigableMap<byte[], byte[]> expected = new TreeMap<>(Arrays::compareUnsigned);
        Random random = new Random(1);
        for (int step = 0; step < 2000; step++) {
            byte[] key = new byte[1 + random.nextInt(2)];
            key[0] = (byte) (random.nextInt(16) * 16);
            byte[] value = new byte[random.nextInt(20)];
            random.nextBytes(value);
            if (expected.containsKey(key) && random.nextBoolean()) {
                expected.remove(key);
                entries.removeEntry(entries.findIndex(key, key.length));
            } else {
                expected.put(key, value);
                putEntry(key, value);
            }

            assertThat(
                            IntStream.range(0, entries.getCount())
                                    .mapToObj(i -> entries.copyKey(i, new byte[0])))
                    .containsExactlyElementsOf(expected.keySet());
            assertThat(
                            IntStream.range(0, entries.getCount())
                                    .mapToObj(index -> copyValue(entries, index)))
                    .containsExactlyElementsOf(expected.values());
        }
        assertThat(entries.getSizeBytes()).isLessThan(2000);
    }

    @Test
    void keepsFlagsWhenValueGrows() {
        putEntry(new byte[] {1}, new byte[1]);
        entries.setFlags(0, PackedEntries.DIRTY);

        putEntry(new byte[] {1}, new byte[100]);

        assertThat(entries.hasFlag(0, PackedEntries.DIRTY)).isTrue();
        assertThat(entries.hasFlag(0, PackedEntries.MAY_BE_STORED)).isFalse();
        assertThat(entries.hasValue(0, new byte[101], 1, 100)).isTrue();
        assertThat(entries.hasValue(0, new byte[101], 0, 101)).isFalse();
    }

    @Test
    void skipsEntriesThatDatabaseLacks() throws Exception {
        entries.insertStoredEntry(0, new byte[] {1}, 0, 1, null);
        putEntry(new byte[] {2}, new byte[] {9});

        assertThat(entries.findNextPresentIndex(0)).isEqualTo(1);
        assertThat(entries.readValue(0, new DataInputDeserializer())).isNull();
        assertThat(entries.readKey(1, new DataInputDeserializer()).readByte()).isEqualTo((byte) 2);
        assertThat(entries.readValue(1, new DataInputDeserializer()).readByte())
                .isEqualTo((byte) 9);
    }

    @Test
    void keepsSnapshotReadableWhileEntriesChange() {
        putEntry(new byte[] {5}, new byte[] {9});
        PackedEntries snapshot = entries.createSnapshot();

        putEntry(new byte[] {1}, new byte[100]);
        entries.clear();

        assertThat(snapshot.getCount()).isEqualTo(1);
        assertThat(copyValue(snapshot, 0)).containsExactly(9);
    }

    private void putEntry(byte[] key, byte[] value) {
        int index = entries.findIndex(key, key.length);
        if (index < 0) {
            entries.insertStoredEntry(-index - 1, key, 0, key.length, value);
        } else {
            entries.setValue(index, value, 0, value.length);
        }
    }

    private static byte[] copyValue(PackedEntries entries, int index) {
        DataOutputSerializer out = new DataOutputSerializer(1);
        ThrowingRunnable.unchecked(() -> entries.writeValue(index, out)).run();
        return out.getCopyOfBuffer();
    }
}
