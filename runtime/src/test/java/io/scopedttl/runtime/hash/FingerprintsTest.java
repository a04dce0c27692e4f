// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.hash;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.state.HeapStateFixture;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class FingerprintsTest {
    @Test
    void ignoresRowKind() {
        long hash = Fingerprints.hashValue(0, HeapStateFixture.createRow(RowKind.INSERT, 1));

        assertThat(Fingerprints.hashValue(0, HeapStateFixture.createRow(RowKind.DELETE, 1)))
                .isEqualTo(hash);
        assertThat(Fingerprints.hashValue(0, HeapStateFixture.createRow(RowKind.INSERT, 2)))
                .isNotEqualTo(hash);
        assertThat(Fingerprints.hashValue(1, HeapStateFixture.createRow(RowKind.INSERT, 1)))
                .isNotEqualTo(hash);
    }

    @Test
    void hashesOnlyGivenByteRange() {
        byte[] bytes = "0123456789abcdef".getBytes(StandardCharsets.UTF_8);

        assertThat(Fingerprints.hashBytes(0, bytes, 2, 13))
                .isEqualTo(Fingerprints.hashValue(0, StringData.fromString("23456789abc")));
    }

    @Test
    void distinguishesValuesWithEqualHashCodes() {
        Stream<Object> values =
                Stream.of(
                        0L,
                        -1L,
                        new byte[1],
                        new byte[2],
                        StringData.fromString("Aa"),
                        StringData.fromString("BB"),
                        GenericRowData.of(1, 2),
                        GenericRowData.of(2, 1));

        assertThat(values.map(value -> Fingerprints.hashValue(7, value))).doesNotHaveDuplicates();
    }
}
