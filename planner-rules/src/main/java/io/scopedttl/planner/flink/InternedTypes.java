// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactoryImpl;
import org.apache.commons.lang3.StringUtils;

/** Accesses Calcite's process-wide type caches, which identify types by their string digest. */
public final class InternedTypes {
    private InternedTypes() {}

    /**
     * Evicts the types that reference a user class. Otherwise the next session would resolve this
     * session's class instead of its own class with the same name.
     */
    public static void evictUserClassTypes() {
        Map<?, RelDataType> rowTypeCache =
                ReflectionAccess.invokeMethod(
                        ReflectionAccess.readStaticField(
                                RelDataTypeFactoryImpl.class, "KEY2TYPE_CACHE"),
                        "asMap");
        Map<RelDataType, ?> dataTypeCache =
                ReflectionAccess.readField(
                        ReflectionAccess.readStaticField(
                                RelDataTypeFactoryImpl.class, "DATATYPE_CACHE"),
                        "map");
        rowTypeCache.values().removeIf(InternedTypes::hasClassReference);
        dataTypeCache.keySet().removeIf(InternedTypes::hasClassReference);
    }

    private static boolean hasClassReference(RelDataType type) {
        return StringUtils.containsAny(type.getFullTypeString(), "RAW(", "STRUCTURED<", ">*");
    }
}
