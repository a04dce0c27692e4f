// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.runtime.keyselector.RowDataKeySelector;
import org.apache.flink.table.runtime.operators.rank.ComparableRecordComparator;
import org.apache.flink.table.runtime.typeutils.ExternalSerializer;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Formats state types so that two strings are equal if Flink's serializers treat the types as
 * equal.
 */
final class StateTypes {
    private StateTypes() {}

    /** Formats {@code type}, which can be in any of the representations that operators use. */
    static String formatType(Object type) {
        if (type instanceof List) {
            return ((List<?>) type)
                    .stream().map(StateTypes::formatType).collect(toList()).toString();
        } else if (type instanceof Object[]) {
            return formatType(Arrays.asList((Object[]) type));
        } else if (type instanceof RowType) {
            // Only the fields of a nested row are compared by name.
            return ((RowType) type)
                    .getChildren().stream()
                            .map(StateTypes::formatFieldType)
                            .collect(toList())
                            .toString();
        } else if (type instanceof LogicalType) {
            return formatFieldType((LogicalType) type);
        } else if (type instanceof InternalTypeInfo) {
            return formatType(((InternalTypeInfo<?>) type).toLogicalType());
        } else if (type instanceof RowDataKeySelector) {
            return formatType(((RowDataKeySelector) type).getProducedType());
        } else if (type instanceof RowDataSerializer) {
            return formatType(ReflectionAccess.<Object>readField(type, "types"));
        } else if (type instanceof ExternalSerializer) {
            // Only the serializers of a data view's keys and values are compared, not their types.
            LogicalType element =
                    ReflectionAccess.<DataType>readField(type, "dataType").getLogicalType();
            return element.is(LogicalTypeFamily.CHARACTER_STRING)
                    ? "STRING"
                    : formatFieldType(element.copy(true));
        } else if (type instanceof ComparableRecordComparator) {
            return Arrays.toString(ReflectionAccess.<boolean[]>readField(type, "compareOrders"))
                    + Arrays.toString(ReflectionAccess.<boolean[]>readField(type, "nullsIsLast"));
        } else if (type instanceof Boolean
                || type instanceof RetractionMode
                || type instanceof String) {
            return type.toString();
        }
        // Compared by name, because JoinInputSideSpec is in another package on Flink 1.20.
        String name = type.getClass().getSimpleName();
        if (name.equals("JoinInputSideSpec")) {
            return formatJoinInputSpec(type);
        } else if (type instanceof TypeSerializer || type instanceof TypeInformation) {
            return name;
        }
        throw ReflectionAccess.createUnsupportedVersionError(
                type.getClass(), "is an unknown representation of a state type");
    }

    private static String formatJoinInputSpec(Object spec) {
        Object uniqueKey = ReflectionAccess.readNullableField(spec, "uniqueKeyType");
        if (ReflectionAccess.<Boolean>readField(spec, "joinKeyContainsUniqueKey")) {
            return "one row";
        }
        return uniqueKey == null ? "counted rows" : "rows by " + formatType(uniqueKey);
    }

    private static String formatFieldType(LogicalType type) {
        if (type.getChildren().isEmpty()) {
            return type.asSummaryString().replaceFirst(" \\*(ROW|PROC)TIME\\*", "");
        }
        return type.getTypeRoot()
                + (type.isAnyOf(LogicalTypeRoot.ROW, LogicalTypeRoot.STRUCTURED_TYPE)
                        ? LogicalTypeChecks.getFieldNames(type).toString()
                        : "")
                + type.getChildren().stream().map(StateTypes::formatFieldType).collect(toList())
                + (type.isNullable() ? "" : " NOT NULL");
    }
}
