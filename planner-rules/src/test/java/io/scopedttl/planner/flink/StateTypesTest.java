// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.runtime.typeutils.ExternalSerializer;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampKind;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateTypesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    INT NOT NULL              | INT NOT NULL
                    ROW<a INT, b STRING>      | [INT, STRING]
                    ROW<a ROW<b INT>>         | [ROW[b][INT]]
                    ARRAY<BIGINT> NOT NULL    | ARRAY[BIGINT] NOT NULL
                    """)
    void omitsOnlyTopLevelFieldNames(String type, String expected) {
        assertThat(StateTypes.formatType(parseType(type))).isEqualTo(expected);
    }

    @Test
    void formatsAllRepresentationsOfRowEqually() {
        RowType row = (RowType) parseType("ROW<a INT, b STRING>");
        assertThat(List.of(InternalTypeInfo.of(row), new RowDataSerializer(row), row.getChildren()))
                .map(StateTypes::formatType)
                .containsOnly("[INT, STRING]");
    }

    @Test
    void ignoresPropertiesThatSerializersIgnore() {
        assertThat(StateTypes.formatType(new TimestampType(true, TimestampKind.ROWTIME, 3)))
                .isEqualTo("TIMESTAMP(3)");
        assertThat(StateTypes.formatType(ExternalSerializer.of(DataTypes.VARCHAR(3))))
                .isEqualTo("STRING");
        assertThat(StateTypes.formatType(ExternalSerializer.of(DataTypes.INT().notNull())))
                .isEqualTo("INT");
    }

    @Test
    void rejectsUnknownRepresentation() {
        assertThat(StateTypes.formatType(LongSerializer.INSTANCE)).isEqualTo("LongSerializer");
        assertThatThrownBy(() -> StateTypes.formatType(1))
                .hasStackTraceContaining("unknown representation");
    }

    private static LogicalType parseType(String type) {
        return LogicalTypeParser.parse(type, StateTypesTest.class.getClassLoader());
    }
}
