// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.plugin;

import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.spi.OptionlessFactory;
import java.util.function.Function;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Creates scoped-ttl's planner instead of Flink's, in a class loader that can access Flink's
 * planner classes.
 */
public final class ScopedPlannerFactory implements PlannerFactory, OptionlessFactory {
    private static @Nullable Class<?> delegateFactoryClass;
    private static @Nullable Function<Context, Planner> plannerCreator;

    @Override
    public String factoryIdentifier() {
        return DEFAULT_IDENTIFIER;
    }

    @Override
    public Planner create(Context context) {
        PlannerLookupLoader.uninstallFromCurrentThread();
        PlannerFactory delegate =
                FactoryUtil.discoverFactory(
                        Thread.currentThread().getContextClassLoader(),
                        PlannerFactory.class,
                        DEFAULT_IDENTIFIER);
        return SupportedFlinkVersions.isCurrentVersionSupported()
                ? getPlannerCreator(delegate, context).apply(context)
                : HintRejectingProxy.wrapPlanner(delegate.create(context));
    }

    private static synchronized Function<Context, Planner> getPlannerCreator(
            PlannerFactory delegate, Context context) {
        if (plannerCreator == null || delegateFactoryClass != delegate.getClass()) {
            // In a distribution, the only way to reach the planner's class loader is through a
            // planner instance.
            plannerCreator =
                    ScopedPlannerClassLoader.loadPlannerFactory(
                            delegate.create(context).getClass().getClassLoader());
            delegateFactoryClass = delegate.getClass();
        }
        return plannerCreator;
    }
}
