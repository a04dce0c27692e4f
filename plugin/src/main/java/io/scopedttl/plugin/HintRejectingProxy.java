// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.plugin;

import io.scopedttl.parser.HintedSql;
import io.scopedttl.release.SupportedFlinkVersions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.flink.table.delegation.Parser;
import org.apache.flink.table.delegation.Planner;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the planner of an unsupported Flink version and rejects scoped hints, some of which that
 * planner would silently drop. It is a dynamic proxy because that version's interfaces may have
 * unknown methods.
 */
final class HintRejectingProxy implements InvocationHandler {
    private final Object delegate;

    private HintRejectingProxy(Object delegate) {
        this.delegate = delegate;
    }

    static Planner wrapPlanner(Planner delegate) {
        return createProxy(Planner.class, delegate);
    }

    private static <T> T createProxy(Class<T> type, T delegate) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        new HintRejectingProxy(delegate)));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
        if (method.getName().equals("parse")
                && args[0] instanceof String
                && !HintedSql.parse((String) args[0]).getHints().isEmpty()) {
            SupportedFlinkVersions.requireSupportedVersion("A scoped STATE_TTL hint");
        }
        try {
            Object result = method.invoke(delegate, args);
            return result instanceof Parser ? createProxy(Parser.class, (Parser) result) : result;
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
