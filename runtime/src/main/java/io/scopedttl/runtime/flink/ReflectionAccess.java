// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** The single entry point for reflective access to Flink's private fields and methods. */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
public final class ReflectionAccess {
    private ReflectionAccess() {}

    /**
     * Returns true if the class of {@code object} or a superclass has the fully qualified name
     * {@code className}. The named class does not need to be on the class path.
     */
    static boolean isInstance(Object object, String className) {
        for (Class<?> type : ClassUtils.hierarchy(object.getClass())) {
            if (type.getName().equals(className)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Checks that {@code owner} has all {@code fieldNames}, so that an unsupported Flink version
     * fails early rather than at the first access.
     */
    static void requireFields(Object owner, String... fieldNames) {
        Arrays.stream(fieldNames).forEach(fieldName -> getField(owner.getClass(), fieldName));
    }

    public static <T> T readField(Object owner, String fieldName) {
        return Objects.requireNonNull(
                ReflectionAccess.<T>readNullableField(owner, fieldName), fieldName);
    }

    public static <T> @Nullable T readNullableField(Object owner, String fieldName) {
        return ReflectionAccess.<T>createFieldReader(owner, fieldName).get();
    }

    public static Object readStaticField(Class<?> owner, String fieldName) {
        return runReflectively(() -> getField(owner, fieldName).get(null));
    }

    /**
     * Returns a reader that resolves {@code fieldName} only once, for callers that read it often.
     */
    static <T> Supplier<T> createFieldReader(Object owner, String fieldName) {
        Field field = getField(owner.getClass(), fieldName);
        return () -> runReflectively(() -> field.get(owner));
    }

    /** Returns an invoker that resolves {@code methodName}, which has no parameters, only once. */
    static Runnable createMethodInvoker(Object owner, String methodName) {
        Method method = MethodUtils.getMatchingMethod(owner.getClass(), methodName);
        if (method == null) {
            throw createUnsupportedVersionError(owner.getClass(), "has no method " + methodName);
        }
        method.setAccessible(true);
        return () -> runReflectively(() -> method.invoke(owner));
    }

    public static void writeField(Object owner, String fieldName, @Nullable Object value) {
        ThrowingRunnable.unchecked(() -> getField(owner.getClass(), fieldName).set(owner, value))
                .run();
    }

    public static <T> T invokeMethod(Object owner, String methodName, Object... arguments) {
        return runReflectively(() -> MethodUtils.invokeMethod(owner, true, methodName, arguments));
    }

    public static <T> T invokeConstructor(Class<T> type, Object... arguments) {
        return runReflectively(() -> ConstructorUtils.invokeConstructor(type, arguments));
    }

    public static <T> T invokeStaticMethod(Class<?> owner, String methodName, Object... arguments) {
        return runReflectively(() -> MethodUtils.invokeStaticMethod(owner, methodName, arguments));
    }

    private static <T> T runReflectively(
            SupplierWithException<Object, ReflectiveOperationException> access) {
        try {
            return (T) access.get();
        } catch (NoSuchMethodException e) {
            throw createUnsupportedVersionError("API", "lacks a method (" + e.getMessage() + ")");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static Field getField(Class<?> owner, String fieldName) {
        Field field = FieldUtils.getField(owner, fieldName, true);
        if (field == null) {
            throw createUnsupportedVersionError(owner, "has no field " + fieldName);
        }
        return field;
    }

    /**
     * Returns the exception for a Flink version whose {@code owner} differs from that of the
     * supported versions by {@code difference}.
     */
    public static RuntimeException createUnsupportedVersionError(Object owner, String difference) {
        return new SuppressRestartsException(
                new IllegalStateException(
                        "scoped-ttl does not know this Flink release: its "
                                + owner
                                + " "
                                + difference));
    }
}
