// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts some methods of a Flink interface. A proxy is needed because the interface's other
 * methods differ between Flink versions.
 */
public final class Proxies {
    /** Runs instead of an intercepted method, which it can invoke through {@code originalCall}. */
    public interface Interceptor {
        @Nullable Object interceptCall(
                Object[] arguments, SupplierWithException<Object, Exception> originalCall)
                throws Exception;
    }

    private Proxies() {}

    @SuppressWarnings("unchecked")
    public static <T> T createProxy(
            Class<? super T> type, T target, List<String> methodNames, Interceptor interceptor) {
        for (String methodName : methodNames) {
            if (Arrays.stream(type.getMethods())
                    .noneMatch(method -> method.getName().equals(methodName))) {
                throw ReflectionAccess.createUnsupportedVersionError(
                        type, "has no method " + methodName);
            }
        }
        InvocationHandler handler =
                (proxy, method, arguments) -> {
                    if (!methodNames.contains(method.getName())) {
                        return invokeTarget(method, target, arguments);
                    }
                    return interceptor.interceptCall(
                            arguments, () -> invokeTarget(method, target, arguments));
                };
        return (T) implementInterface(type, handler);
    }

    static Object implementInterface(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object invokeTarget(Method method, Object target, Object[] arguments)
            throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            ExceptionUtils.rethrowException(Objects.requireNonNullElse(e.getCause(), e));
            throw e;
        }
    }
}
