// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;

/** Creates stubs that dispatch by method name, because signatures differ between Flink versions. */
final class Stubs {
    private Stubs() {}

    /**
     * Returns a stub whose methods return their entry in {@code returnValues}, or null if there is
     * none.
     */
    static <T> T createStub(Class<T> type, Map<String, Object> returnValues) {
        return createProxy(type, (proxy, method, arguments) -> returnValues.get(method.getName()));
    }

    static <T> T createProxy(Class<T> type, InvocationHandler handler) {
        return type.cast(
                Proxy.newProxyInstance(Subtask.CLASS_LOADER, new Class<?>[] {type}, handler));
    }
}
