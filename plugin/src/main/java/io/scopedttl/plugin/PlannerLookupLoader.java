// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.plugin;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.PlannerFactoryUtil;

/**
 * A temporary context class loader for Flink's lookup of its planner factory.
 *
 * <p>For that lookup it lists only {@link ScopedPlannerFactory}, which then removes this loader
 * from the thread. All other requests are delegated to the parent, so it has no effect if Flink
 * fails before the lookup.
 */
final class PlannerLookupLoader extends ClassLoader {
    private static final String FACTORY_SERVICES_RESOURCE =
            "META-INF/services/" + Factory.class.getName();
    private static final String SCOPED_FACTORY_RESOURCE = "META-INF/scoped-ttl/planner-factory";

    private PlannerLookupLoader(ClassLoader parent) {
        super(parent);
    }

    static void installOnCurrentThread() {
        uninstallFromCurrentThread();
        Thread thread = Thread.currentThread();
        thread.setContextClassLoader(new PlannerLookupLoader(thread.getContextClassLoader()));
    }

    /**
     * Compares the class by name, because the jar may be both in lib/ and in the job, and each copy
     * has its own class.
     */
    static void uninstallFromCurrentThread() {
        Thread thread = Thread.currentThread();
        ClassLoader currentLoader = thread.getContextClassLoader();
        if (currentLoader != null
                && currentLoader.getClass().getName().equals(PlannerLookupLoader.class.getName())) {
            thread.setContextClassLoader(currentLoader.getParent());
        }
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        if (name.equals(FACTORY_SERVICES_RESOURCE) && isPlannerLookup()) {
            URL serviceFile = getClass().getClassLoader().getResource(SCOPED_FACTORY_RESOURCE);
            if (serviceFile == null) {
                throw new IOException(
                        "The scoped-ttl jar does not contain the resource "
                                + SCOPED_FACTORY_RESOURCE);
            }
            return Collections.enumeration(List.of(serviceFile));
        }
        return super.getResources(name);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return name.equals(ScopedPlannerFactory.class.getName())
                ? ScopedPlannerFactory.class
                : super.loadClass(name, resolve);
    }

    private boolean isPlannerLookup() {
        String callerClassName = PlannerFactoryUtil.class.getName();
        return Thread.currentThread().getContextClassLoader() == this
                && StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(f -> f.getClassName().equals(callerClassName)));
    }
}
