// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;

/**
 * Defines scoped-ttl's planner classes in a child of the class loader that isolates Flink's planner
 * and Calcite. Its other classes are shared with the application.
 */
final class ScopedPlannerClassLoader extends ClassLoader {
    private static final String ROOT_PACKAGE_PREFIX = "io.scopedttl.";
    private static final String PLANNER_PACKAGE_PREFIX = "io.scopedttl.planner.";
    private static final String ENTRY_CLASS_NAME = "io.scopedttl.planner.ScopedPlanners";

    private final ClassLoader pluginLoader = ScopedPlannerClassLoader.class.getClassLoader();

    private ScopedPlannerClassLoader(ClassLoader flinkPlannerLoader) {
        super(flinkPlannerLoader);
    }

    @SuppressWarnings("unchecked")
    static Function<PlannerFactory.Context, Planner> loadPlannerFactory(
            ClassLoader flinkPlannerLoader) {
        ClassLoader pluginLoader = ScopedPlannerClassLoader.class.getClassLoader();
        ClassLoader loader =
                flinkPlannerLoader == pluginLoader
                        ? pluginLoader
                        : new ScopedPlannerClassLoader(flinkPlannerLoader);
        try {
            return (Function<PlannerFactory.Context, Planner>)
                    loader.loadClass(ENTRY_CLASS_NAME).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new TableException("Cannot load the planner classes of scoped-ttl", e);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(PLANNER_PACKAGE_PREFIX)) {
            return name.startsWith(ROOT_PACKAGE_PREFIX)
                    ? pluginLoader.loadClass(name)
                    : super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream in = pluginLoader.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytecode = in.readAllBytes();
            return defineClass(name, bytecode, 0, bytecode.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
