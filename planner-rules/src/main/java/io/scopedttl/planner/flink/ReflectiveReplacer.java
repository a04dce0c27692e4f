// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.flink.ReflectionAccess;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.TableException;

/**
 * Uses reflection to replace a reference in whichever field of an object contains it, if there is
 * no setter.
 */
public final class ReflectiveReplacer {
    private ReflectiveReplacer() {}

    public static void replaceReference(Object owner, Object original, Object replacement) {
        replaceFieldValues(owner, value -> value == original ? replacement : value);
    }

    /**
     * Replaces the input {@code original} of {@code consumer} with {@code replacement}. A sink also
     * references its input as a DataStream.
     */
    public static void replaceInput(
            Transformation<?> consumer, Transformation<?> original, Transformation<?> replacement) {
        replaceFieldValues(consumer, value -> replaceInValue(value, original, replacement));
    }

    private static Object replaceInValue(
            Object value, Transformation<?> original, Transformation<?> replacement) {
        if (value instanceof List) {
            List<?> list = (List<?>) value;
            if (list.stream().anyMatch(element -> element == original)) {
                return list.stream()
                        .map(element -> element == original ? replacement : element)
                        .collect(toList());
            }
        }
        if (value instanceof DataStream
                && ((DataStream<?>) value).getTransformation() == original) {
            return new DataStream<>(((DataStream<?>) value).getExecutionEnvironment(), replacement);
        }
        return value == original ? replacement : value;
    }

    private static void replaceFieldValues(Object owner, UnaryOperator<Object> replacer) {
        boolean isReplaced = false;
        try {
            for (Field field : FieldUtils.getAllFields(owner.getClass())) {
                Object value = FieldUtils.readField(field, owner, true);
                Object replacement = value == null ? null : replacer.apply(value);
                if (replacement != value) {
                    FieldUtils.writeField(field, owner, replacement, true);
                    isReplaced = true;
                }
            }
        } catch (IllegalAccessException e) {
            throw new TableException("Cannot access the fields of " + owner.getClass(), e);
        }
        if (!isReplaced) {
            throw ReflectionAccess.createUnsupportedVersionError(
                    owner.getClass(), "has no field that references the object to replace");
        }
    }
}
